// swift-tools-version: 6.2
import PackageDescription

let strict: [SwiftSetting] = [.treatAllWarnings(as: .error), .enableUpcomingFeature("MemberImportVisibility")]

func library(_ name: String, pkgConfig: String, debian: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([debian])])
}

func module(_ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
    .target(name: name, dependencies: dependencies, swiftSettings: strict)
}

/// Only scripts/fuzz builds this, since it has no entry point without libFuzzer.
let fuzzer: Target = .executableTarget(
    name: "Fuzz", dependencies: ["PinCore", "AppPins", "Documents", "PKI"], path: "Tests/Fuzz", swiftSettings: strict)

let package = Package(
    name: "pinwatch",
    targets: [
        module("PinCore"),
        module("OSSupport", ["PinCore", "CIDN", "CLinux"]),
        module("Documents", ["PinCore", "CXML", "CYAML", "CZip"]),
        module("PKI", ["PinCore", "COpenSSL", "CTuning"]),
        .target(name: "CTuning", dependencies: ["COpenSSL"]),
        module("AppPins", ["PinCore", "Documents", "OSSupport", "PKI"]),
        module("Probe", ["PinCore", "OSSupport", "PKI", "COpenSSL", "CTuning", "CAres", "CLinux"]),
        module("Lab", ["PinCore", "OSSupport", "PKI", "COpenSSL"]),
        module("Renewals", ["PinCore", "Documents", "OSSupport", "PKI"]),
        module("History", ["PinCore", "CSQLite"]),
        module("Transfer", ["PinCore", "CCurl"]),
        module("Alerts", ["PinCore", "OSSupport", "PKI", "Transfer"]),
        module("Field", ["PinCore", "PKI", "Transfer"]),
        module("Output", ["PinCore"]),
        module("Config", ["PinCore", "Documents", "OSSupport"]),
        module(
            "Monitor",
            [
                "PinCore", "Alerts", "Field", "Output", "AppPins", "Config", "Documents", "History", "Lab", "OSSupport",
                "PKI",
                "Probe", "Renewals",
            ]),
        module(
            "Daemon", ["PinCore", "CMicroHTTPD", "Config", "Field", "History", "Monitor", "OSSupport", "Output", "PKI"]),
        module("Arguments", ["PinCore"]),
        .executableTarget(
            name: "pinwatch",
            dependencies: ["PinCore", "Arguments", "Daemon", "Monitor", "OSSupport", "Output", "Renewals"],
            swiftSettings: strict),

        .testTarget(
            name: "PinwatchTests",
            dependencies: [
                "pinwatch", "PinCore", "Alerts", "Daemon", "AppPins", "Arguments", "Config", "Documents", "History",
                "Lab", "Monitor",
                "OSSupport",
                "Output", "PKI", "Probe",
            ], exclude: ["Peers", "Stored"], swiftSettings: strict),

        library("COpenSSL", pkgConfig: "openssl", debian: "libssl-dev"),
        library("CAres", pkgConfig: "libcares", debian: "libc-ares-dev"),
        library("CSQLite", pkgConfig: "sqlite3", debian: "libsqlite3-dev"),
        library("CZip", pkgConfig: "libzip", debian: "libzip-dev"),
        library("CXML", pkgConfig: "libxml-2.0", debian: "libxml2-dev"),
        library("CYAML", pkgConfig: "yaml-0.1", debian: "libyaml-dev"),
        library("CIDN", pkgConfig: "libidn2", debian: "libidn2-dev"),
        .systemLibrary(name: "CLinux"),
        // These two are loaded on first use, so only their headers are needed here.
        .systemLibrary(name: "CCurl", providers: [.apt(["libcurl4-openssl-dev"])]),
        .systemLibrary(name: "CMicroHTTPD", providers: [.apt(["libmicrohttpd-dev"])]),
    ]
)

if Context.environment["PINWATCH_FUZZ"] != nil { package.targets.append(fuzzer) }
