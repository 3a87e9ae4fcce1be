import Documents
import PKI
import Support

/// The readers of strangers' bytes that this project wrote itself, for the fuzzer. Each gives a result or an error.
package let ownParsers: [String: @Sendable (InputFile) throws -> Void] = [
    "bplist": { _ = try InfoPlist.sources(in: try PropertyList.binary($0)) },
    "axml": { _ = try BinaryResources(table: nil).xml($0) },
    "arsc": { _ = try BinaryResources(table: $0).values(of: 0x7f02_0000) },
    "protoxml": { _ = try ProtoResources(table: nil).xml($0) },
    "prototable": { _ = try ProtoResources(table: $0).values(of: 0x7f02_0000) },
    "code": { _ = try CodeFormat.contents(of: $0, in: FileContext()) },
    "firmware": { _ = try CodeFormat.contents(of: InputFile(name: "input.cpp", bytes: $0.bytes), in: FileContext()) },
    "json": { _ = SettingsFile($0).source },
    "shell": { file in
        _ = try CurlFormat.contents(of: file, in: FileContext())
        _ = try HeaderFormat.contents(of: file, in: FileContext())
    },
    "settings": { file in
        var settings = Settings()
        try settings.readShell(file) { _, _ in file }
    },
    "environment": { _ = try EnvironmentFile($0) },
    "dex": { _ = DexPins.sources(in: $0) },
    "csv": { _ = try Adoption($0) },
    "pem": { _ = try KeyMaterial($0) },
]
