// swift-tools-version: 6.2
import PackageDescription

let strict: [SwiftSetting] = [.treatAllWarnings(as: .error), .enableUpcomingFeature("MemberImportVisibility")]

func library(_ name: String, pkgConfig: String, debian: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([debian])])
}

func named(_ names: [String]) -> [Target.Dependency] { names.map { .target(name: $0) } }

func module(_ name: String, _ dependencies: [String] = [], resources: [Resource]? = nil) -> Target {
    .target(name: name, dependencies: named(dependencies), resources: resources, swiftSettings: strict)
}

func tests(_ name: String, _ dependencies: [String], exclude: [String] = []) -> Target {
    .testTarget(name: name, dependencies: named(dependencies), exclude: exclude, swiftSettings: strict)
}

let model: [String] = ["Support", "Model"]
let verdicts: [String] = model + ["Verdicts"]
let rules: [String] = verdicts + ["Rules"]
let pageFiles: [Resource] = [
    "base.css", "dashboard.html", "dashboard.css", "timeline.css", "wall.css", "audit.html", "audit.css", "nodes.js",
    "summary.js",
    "hosts.js", "host.js", "timeline.js", "lists.js", "wall.js", "actions.js", "page.js",
].map { .embedInCode("Pages/" + $0) }

/// These do no I/O, read no clock and need no C library.
let pureTargets: [Target] = [
    module("Support"),
    module("Model", ["Support"]),
    module("Verdicts", model),
    module("Rules", verdicts),
    module("Planning", rules),
    module("Alerting", rules),
    module("Output", rules + ["Planning", "Alerting"], resources: pageFiles),
    module("Arguments", ["Support"]),

    .target(name: "Fixtures", dependencies: named(rules), path: "Tests/Fixtures", swiftSettings: strict),
    tests("SupportTests", ["Support"]),
    tests("ModelTests", model + ["Fixtures"]),
    tests("VerdictsTests", verdicts + ["Fixtures"]),
    tests("RulesTests", rules + ["Fixtures"]),
    tests("PlanningTests", rules + ["Planning", "Fixtures"]),
    tests("AlertingTests", rules + ["Alerting", "Fixtures"]),
    tests("OutputTests", rules + ["Planning", "Alerting", "Output", "Fixtures"]),
    tests("ArgumentsTests", ["Support", "Arguments"]),
]

let otherTargets: [Target] = [
    module("System", model + ["CIDN", "CLinux"]),
    module("Documents", model + ["CCSV", "CXML", "CYAML", "CZip"]),
    module("PKI", model + ["COpenSSL", "CTuning"]),
    module("Transfer", ["Support", "CCurl"]),
    module("AppPins", verdicts + ["Documents", "System", "PKI"]),
    module("Renewals", model + ["Documents", "Servers", "System", "PKI"]),
    module("Probe", model + ["System", "PKI", "COpenSSL", "CTuning", "CAres", "CLinux"]),
    module("Field", verdicts + ["AppPins", "PKI", "Transfer"]),
    module("Lab", model + ["System", "PKI", "COpenSSL"]),
    module("Servers", model + ["CLinux", "Documents", "PKI", "System"]),
    module("State", rules + ["Alerting", "CSQLite"]),
    module("Channels", model + ["Alerting", "Output", "System", "PKI", "Transfer"]),
    module("Config", verdicts + ["Alerting", "AppPins", "Channels", "Documents", "System"]),
    module(
        "Loading",
        verdicts + [
            "Alerting", "AppPins", "Config", "Documents", "Field", "PKI", "Probe", "Renewals", "Servers", "State",
            "System", "Transfer",
        ]),
    module(
        "UseCases",
        rules + [
            "Alerting", "AppPins", "Channels", "Config", "Documents", "Field", "Lab", "Loading", "Output", "PKI",
            "Planning",
            "Renewals", "Servers", "State", "System",
        ]),
    module(
        "Daemon",
        rules + [
            "Alerting", "Channels", "CLinux", "CMicroHTTPD", "Config", "Documents", "Field", "Loading", "Output", "PKI",
            "Planning", "State",
            "System", "UseCases",
        ]),
    .executableTarget(
        name: "pinwatch",
        dependencies: named(
            rules + [
                "AppPins", "Arguments", "Daemon", "Documents", "Field", "Loading", "Output", "Planning", "Renewals",
                "System",
                "UseCases",
            ]),
        swiftSettings: strict),

    tests(
        "EndToEnd",
        verdicts + [
            "pinwatch", "Alerting", "AppPins", "Channels", "Config", "Daemon", "Documents", "Fixtures", "Lab", "PKI",
            "System",
        ],
        exclude: ["Peers", "Stored"]),

    .target(name: "CTuning", dependencies: ["COpenSSL"]),
    library("COpenSSL", pkgConfig: "openssl", debian: "libssl-dev"),
    library("CSQLite", pkgConfig: "sqlite3", debian: "libsqlite3-dev"),
    library("CIDN", pkgConfig: "libidn2", debian: "libidn2-dev"),
    // These are linked in: their packages have other names in other releases of Debian and Ubuntu, or are seldom installed.
    .systemLibrary(name: "CAres", providers: [.apt(["libc-ares-dev"])]),
    .systemLibrary(name: "CCSV", providers: [.apt(["libcsv-dev"])]),
    .systemLibrary(name: "CXML", providers: [.apt(["libexpat1-dev"])]),
    .systemLibrary(name: "CYAML", providers: [.apt(["libyaml-dev"])]),
    .systemLibrary(name: "CZip", providers: [.apt(["libminizip-dev"])]),
    .systemLibrary(name: "CLinux"),
    // These two are loaded on first use, so only their headers are needed here.
    .systemLibrary(name: "CCurl", providers: [.apt(["libcurl4-openssl-dev"])]),
    .systemLibrary(name: "CMicroHTTPD", providers: [.apt(["libmicrohttpd-dev"])]),
]

/// Only scripts/fuzz builds this, since it has no entry point without libFuzzer.
let fuzzer: Target = .executableTarget(
    name: "Fuzz",
    dependencies: named(model + ["AppPins", "Config", "Documents", "PKI", "Renewals", "Servers", "UseCases"]),
    path: "Tests/Fuzz", exclude: ["Pinner.smali"],
    swiftSettings: strict)

// `scripts/test --pure` leaves out everything that needs a Debian package.
let package = Package(
    name: "pinwatch", targets: pureTargets + (Context.environment["PINWATCH_PURE"] == nil ? otherTargets : []))

if Context.environment["PINWATCH_FUZZ"] != nil { package.targets.append(fuzzer) }
