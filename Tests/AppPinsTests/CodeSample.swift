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

    init(_ name: String, _ files: [String: String]) {
        testDescription = name
        self.files = files
    }

    func read() throws -> [PinSource] {
        let scratch = try Scratch()
        for (name, text) in files {
            let pins = zip(["ONE", "TWO", "OTHER"], CodeSample.pins + [strayPin(3)])
            try scratch.write("repo/" + name, pins.reduce(text) { $0.replacing($1.0, with: $1.1.base64) })
        }
        return try SourceReader(scratch["repo"]).read().sources
    }
}
