import AppPins
import Model
import Testing
import Verdicts

@testable import Samples

/// The files of a small app. In their text, ONE, TWO and OTHER stand for pins.
struct CodeSample: CustomTestStringConvertible {
    static let pins = [strayPin(1), strayPin(2)]

    /// Pins behind an interface, whose one implementation settles the host and the branch.
    static let injectedConfig = [
        "Config.kt": "interface Config {\nval isLive: Boolean\nfun apiHost(): String\n}",
        "Store.kt":
            "class Store : Config {\noverride val isLive: Boolean\nget() = KIND == \"live\"\noverride fun apiHost() = \"a.test\"\n}\nconst val KIND = \"live\"",
        "Net.java": #"""
        class Net {
            Object pinner(Config config) {
                CertificatePinner.Builder b = new CertificatePinner.Builder();
                if (config.isLive()) { b.add(config.apiHost(), "sha256/ONE", "sha256/TWO"); }
                else { b.add(config.apiHost(), "sha256/OTHER"); }
                return b.build();
            }
        }
        """#,
    ]

    let testDescription: String
    private let files: [String: String]

    private let flavor: String?

    /// The second pin is `prod`'s, unless the flavour `paid` has one of its own.
    static func dimensions(tier: String) -> [String: String] {
        let field = { (pin: String) in pin.isEmpty ? "" : #"buildConfigField "String", "PIN", '"sha256/\#(pin)"'"# }
        return [
            "build.gradle": """
            defaultConfig { \(field("OTHER")) }
            productFlavors {
                free { dimension "tier" }
                paid { dimension "tier"\n\(field(tier)) }
                prod { dimension "env"\n\(field("TWO")) }
                beta { dimension "env" }
            }
            """,
            "A.kt": #"val p = CertificatePinner.Builder().add("a.test", "sha256/ONE", BuildConfig.PIN).build()"#,
        ]
    }

    init(_ name: String, _ files: [String: String], flavor: String? = nil) {
        self.flavor = flavor
        testDescription = name
        self.files = files
    }

    func read() throws -> [PinSource] {
        let scratch = try Scratch()
        for (name, text) in files {
            let pins = zip(["ONE", "TWO", "OTHER"], CodeSample.pins + [strayPin(3)])
            try scratch.write("repo/" + name, pins.reduce(text) { $0.replacing($1.0, with: $1.1.base64) })
        }
        return try SourceReader(scratch["repo"], flavor: flavor).read().sources
    }
}
