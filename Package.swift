// swift-tools-version: 6.2
import PackageDescription

let strict: [SwiftSetting] = [.treatAllWarnings(as: .error), .enableUpcomingFeature("MemberImportVisibility")]

func library(_ name: String, pkgConfig: String, debian: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([debian])])
}

func named(_ names: [String]) -> [Target.Dependency] { names.map { .target(name: $0) } }

func module(_ name: String, _ dependencies: [String], path: String? = nil, resources: [Resource]? = nil) -> Target {
    .target(name: name, dependencies: named(dependencies), path: path, resources: resources, swiftSettings: strict)
}

func program(_ name: String, _ dependencies: [String], path: String? = nil, exclude: [String] = []) -> Target {
    .executableTarget(
        name: name, dependencies: named(dependencies), path: path, exclude: exclude, swiftSettings: strict)
}

func tests(_ name: String, _ dependencies: [String], exclude: [String] = []) -> Target {
    .testTarget(name: name, dependencies: named(dependencies), exclude: exclude, swiftSettings: strict)
}

let pageFiles: [Resource] = [
    "base.css", "dashboard.html", "dashboard.css", "timeline.css", "wall.css", "audit.html", "audit.css", "nodes.js",
    "summary.js",
    "hosts.js", "host.js", "timeline.js", "lists.js", "wall.js", "actions.js", "page.js",
].map { .embedInCode("Pages/" + $0) }

/// These do no I/O, read no clock and need no C library.
let pureTargets: [Target] = [
    module("Support", []),
    module("Arguments", ["Support"]),
    module("Model", ["Support"]),
    module("Verdicts", ["Model", "Support"]),
    module("Checks", ["Model", "Support", "Verdicts"]),
    module("Wording", ["Checks", "Model", "Support", "Verdicts"]),
    module("Planning", ["Checks", "Model", "Support", "Verdicts", "Wording"]),
    module("Alerting", ["Checks", "Model", "Support", "Verdicts", "Wording"]),
    module("Output", ["Alerting", "Checks", "Model", "Planning", "Support", "Verdicts", "Wording"]),
    module(
        "Dashboard", ["Checks", "Model", "Output", "Planning", "Support", "Verdicts", "Wording"], resources: pageFiles),

    module("Fixtures", ["Checks", "Model", "Support", "Verdicts"], path: "Tests/Fixtures"),
    tests("SupportTests", ["Support"]),
    tests("ArgumentsTests", ["Arguments", "Support"]),
    tests("ModelTests", ["Fixtures", "Model", "Support"]),
    tests("VerdictsTests", ["Fixtures", "Model", "Support", "Verdicts"]),
    tests("ChecksTests", ["Checks", "Fixtures", "Model", "Support", "Verdicts", "Wording"]),
    tests("PlanningTests", ["Checks", "Fixtures", "Model", "Planning", "Support", "Verdicts", "Wording"]),
    tests("AlertingTests", ["Alerting", "Checks", "Fixtures", "Model", "Support", "Verdicts", "Wording"]),
    tests(
        "OutputTests",
        [
            "Alerting", "Checks", "Dashboard", "Fixtures", "Model", "Output", "Planning", "Support", "Verdicts",
            "Wording",
        ]),
]

let otherTargets: [Target] = [
    // The system and its libraries.
    module("System", ["CGlibc", "CIDN", "CLinux", "Support"]),
    module("Documents", ["CCSV", "CXML", "CYAML", "CZip", "Support"]),
    module("Transfer", ["CCurl", "Support"]),

    // These collect.
    module("PKI", ["COpenSSL", "CTuning", "Model", "Support", "System"]),
    module("Probe", ["CAres", "CLinux", "COpenSSL", "CTuning", "Documents", "Model", "PKI", "Support", "System"]),
    module("PinReading", ["Model", "PKI", "Support", "System", "Verdicts"]),
    module("SourceScan", ["Documents", "Model", "PKI", "PinReading", "Support", "System", "Verdicts"]),
    module("AppPins", ["Documents", "Model", "PKI", "PinReading", "SourceScan", "Support", "System", "Verdicts"]),
    module("Servers", ["CLinux", "Documents", "Model", "PKI", "Support", "System"]),
    module("Renewals", ["Documents", "Model", "PKI", "Servers", "Support", "System"]),
    module("Field", ["Model", "PKI", "PinReading", "Support", "Transfer", "Verdicts"]),
    module("Config", ["Documents", "Model", "PinReading", "Support", "System", "Transfer", "Verdicts"]),
    module("State", ["Alerting", "CSQLite", "Checks", "Model", "Planning", "Support", "Verdicts", "Wording"]),
    module(
        "Kubernetes",
        ["Config", "Documents", "Model", "Renewals", "Servers", "Support", "System", "Transfer", "Verdicts"]),
    module(
        "Loading",
        [
            "Alerting", "AppPins", "Checks", "Config", "Documents", "Field", "Kubernetes", "Model", "PKI", "PinReading",
            "Servers", "State", "Support", "System", "Transfer", "Verdicts", "Wording",
        ]),
    module("Machines", ["Checks", "Config", "Documents", "Loading", "Support", "System", "Transfer"]),
    module(
        "Surveying",
        [
            "Config", "Documents", "Kubernetes", "Loading", "Model", "PKI", "Probe", "Renewals", "Servers", "Support",
            "System", "Transfer", "Verdicts",
        ]),

    // These decide, act and alert.
    module(
        "Review",
        [
            "AppPins", "Checks", "Config", "Documents", "Field", "Kubernetes", "Loading", "Machines", "Model", "Output",
            "PKI", "Planning", "Renewals", "Support", "Surveying", "System", "Verdicts", "Wording",
        ]),
    module(
        "Channels",
        ["Alerting", "Checks", "Config", "Model", "Output", "PKI", "Support", "System", "Transfer", "Wording"]),
    module(
        "Monitor",
        [
            "Alerting", "Channels", "Checks", "Config", "Documents", "Field", "Kubernetes", "Loading", "Machines",
            "Model", "Output", "Planning", "Renewals", "State", "Support", "Surveying", "System", "Verdicts", "Wording",
        ]),
    module(
        "Deploy",
        [
            "Alerting", "Checks", "Config", "Lab", "Loading", "Model", "Monitor", "Output", "PKI", "Renewals",
            "Servers", "State", "Support", "Surveying", "System", "Verdicts", "Wording",
        ]),

    // The front.
    module("Lab", ["COpenSSL", "Model", "PKI", "Support", "System"]),
    module(
        "Demo",
        [
            "Channels", "Checks", "Lab", "Loading", "Model", "Monitor", "Output", "Planning", "State", "Support",
            "System", "Verdicts", "Wording",
        ]),
    module(
        "Daemon",
        [
            "Alerting", "CLinux", "CMicroHTTPD", "Channels", "Checks", "Config", "Dashboard", "Deploy", "Documents",
            "Field", "Kubernetes", "Loading", "Machines", "Model", "Monitor", "Output", "PKI", "Planning", "Review",
            "State", "Support", "Surveying", "System", "Verdicts", "Wording",
        ]),
    program(
        "pinwatch",
        [
            "Arguments", "Channels", "Checks", "Config", "Daemon", "Dashboard", "Demo", "Deploy", "Documents", "Field",
            "Loading", "Model", "Monitor", "Output", "PinReading", "Planning", "Renewals", "Review", "Support",
            "Surveying", "System", "Verdicts",
        ]),

    module("Samples", ["Fixtures", "Lab", "Model", "Support", "System"], path: "Tests/Samples"),
    tests("PKITests", ["Lab", "Model", "PKI", "Samples", "Support"]),
    tests("AppPinsTests", ["AppPins", "Model", "Samples", "Support", "Verdicts"]),
    tests("RenewalsTests", ["Lab", "Model", "Renewals", "Samples", "Support"]),
    tests("ConfigTests", ["Config", "Model", "Support"]),
    tests("StateTests", ["Alerting", "Checks", "Model", "Samples", "State", "Support", "System", "Wording"]),
    tests("MachinesTests", ["Machines", "Support"]),
    tests(
        "EndToEnd",
        [
            "Channels", "Daemon", "Documents", "Fixtures", "Lab", "Model", "PKI", "Samples", "Support", "System",
            "Wording", "pinwatch",
        ],
        exclude: ["Peers", "Stored"]),

    .target(name: "CGlibc"),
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
let fuzzer: Target = program(
    "Fuzz",
    [
        "AppPins", "Checks", "Config", "Documents", "Kubernetes", "Model", "PKI", "Probe", "Renewals", "Servers",
        "SourceScan", "Support",
    ], path: "Tests/Fuzz", exclude: ["Pinner.smali"])

// `scripts/test --pure` leaves out everything that needs a Debian package.
let package = Package(
    name: "pinwatch", targets: pureTargets + (Context.environment["PINWATCH_PURE"] == nil ? otherTargets : []))

/// A run spends no time to speak of in these, and the optimiser would take several times as long to build them.
let cold: Set<String> = ["Arguments", "Kubernetes", "Machines", "Review", "Deploy", "Lab", "Demo", "pinwatch"]
for target in package.targets where cold.contains(target.name) {
    target.swiftSettings = strict + [.unsafeFlags(["-Onone"])]
}

if Context.environment["PINWATCH_FUZZ"] != nil { package.targets.append(fuzzer) }
