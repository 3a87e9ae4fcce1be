import Checks
import FoundationEssentials
import Model
import PKI
import SourceScan
import Support

@testable import AppPins
@testable import Config
@testable import Documents
@testable import Kubernetes
@testable import Probe
@testable import Renewals
@testable import Servers

/// The readers of strangers' bytes that this project wrote itself, for the fuzzer. Each gives a result or an error.
let ownParsers: [String: @Sendable (InputFile) throws -> Void] = [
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
    "pem": { _ = try KeyMaterial($0).certificates.map(\.revocationSource) },
    "xml": { _ = try XML.root(of: $0) },
    "zip": { file in
        let archive = try Archive(file)
        for entry in archive.entries { _ = try archive.read(entry, limit: 1 << 20) }
    },
    "exposition": { file in
        let report = MachineReport(name: "a", families: try Exposition.families(in: file))
        _ = (report?.findings, report?.families)
    },
    "starttls": { file in
        for kind in StartTLS.allCases {
            var dialogue = PlainDialogue(kind, host: Host(canonical: "a.test")!)
            // A zero byte stands where the server waits for a command.
            _ = try? file.bytes.split(separator: 0).map { try dialogue.take($0) }
        }
    },
    "staple": { _ = StapledAnswer($0.bytes, for: seedChain[0], issuer: seedChain[1])?.fault(at: Date()) },
    "crl": { _ = try RevocationList($0.bytes, for: seedChain[0], issuer: seedChain[1]) },
    "admission": { _ = try AdmissionRequest($0.bytes) },
    "kubernetes": { _ = CertManagerObjects(try JSONDocument.root(of: $0).list ?? []).lineages() },
    "ini": { _ = try IniFile($0) },
    "caddyfile": { _ = try Caddyfile($0) },
    "config": { _ = try Config($0, channels: [ServiceForm(type: "webhook", secrets: ["url"])]) },
    "nginx": { try read($0, with: Nginx.self) },
    "apache": { try read($0, with: Apache.self) },
    "haproxy": { try read($0, with: HAProxy.self) },
]

/// The leaf and the CA of the seeds for `staple` and `crl`.
private let seedChain = try! KeyMaterial(
    InputFile(name: "", bytes: Array(Data(contentsOf: URL(filePath: "chain.pem"))))
).certificates

/// Without slashes and dots, the config can include no file outside its own folder.
private func read(_ file: InputFile, with server: any WebServer.Type) throws {
    let path = FileManager.default.currentDirectoryPath + "/servers/input"
    try Data(file.bytes.map { "/.".utf8.contains($0) ? UInt8(ascii: "_") : $0 }).write(to: URL(filePath: path))
    _ = try server.read(path, on: ServerMachine(environment: [:]))
}
