import Model
import PKI
import Renewals
import Servers
import Support
import System

/// The files in which a local server has a copy of its own of a pair.
struct ServerCopy {
    private enum Part { case chain, key, combined, issuers }

    let use: CertificateUse
    /// By their real paths.
    private let files: [(path: String, part: Part)]
    /// Those of them that another certificate rests on too.
    private let shared: [String]

    /// The copies of `served`. `managed` are the client's own files.
    static func all(of served: ServedPair, besides managed: [String], on machine: HostFiles) -> [ServerCopy] {
        let known = managed + served.targets.flatMap { [$0.chainPath, $0.keyPath] }
        let uses = served.readers.map(\.use).filter { !$0.reads(oneOf: known) }
        guard !uses.isEmpty else { return [] }
        let (own, others) = (Set(known.compactMap(Files.resolved)), machine.files(besides: served))
        return uses.map { use in
            let pair: [(String, Part)] =
                use.keyPath == use.certificate.path
                ? [(use.keyPath, .combined)] : [(use.certificate.path, .chain), (use.keyPath, .key)]
            let files = (pair + [use.issuers.map { ($0.path, .issuers) }].compactMap(\.self))
                .map { (path: Files.resolved($0) ?? $0, part: $1) }.filter { !own.contains($0.path) }
            return ServerCopy(use: use, files: files, shared: files.map(\.path).filter(others.contains))
        }
    }

    /// Throws if it cannot have the pair without harm.
    func states(holding pair: PairBytes) throws(InputError) -> [FileState] {
        try requireKeyInPlace()
        return try files.map { path, part throws(InputError) -> FileState? in
            let old = Files.readIfPossible(path)
            guard !shared.contains(path) else {
                let material = old.flatMap { try? KeyMaterial($0) }
                let suffices =
                    part == .issuers
                    ? pair.certificates.dropFirst().allSatisfy { material?.certificates.contains($0) == true }
                    : part == .key && material?.privateKey == pair.leaf.key
                guard suffices else { throw sharing(path) }
                return nil
            }
            let bytes =
                switch part {
                case .chain: pair.chain
                case .key: pair.key
                case .issuers: pair.issuersPEM
                case .combined: try pair.files(as: .combined, password: nil, inPlaceOf: old)[0]
                }
            return FileState(path, bytes: bytes, mode: [.key, .combined].contains(part) ? 0o600 : 0o644)
        }.compactMap(\.self)
    }

    /// The shell commands that renew it from these two files.
    func refresh(chain: String, key: String) throws(InputError) -> [String] {
        try requireKeyInPlace()
        if let path = shared.first { throw sharing(path) }
        guard KeyMaterial.ifUsable(at: chain)?.certificates.count != 1,
            try Files.readIfPresent(use.certificate.path)?.mentions("DH PARAMETERS") != true
        else { throw InputError(use.certificate.place, "this file holds more than the client's chain and key") }
        return files.map { path, part in
            let source =
                switch part {
                case .chain: "cat \(chain.shellWord)"
                case .key: "cat \(key.shellWord)"
                case .combined: "cat \(chain.shellWord) \(key.shellWord)"
                case .issuers: "sed '1,/END CERTIFICATE/d' \(chain.shellWord)"
                }
            return "content=$(\(source)) && printf '%s\\n' \"$content\" >\(path.shellWord) || exit"
        }
    }

    /// Anybody may be able to read a file that holds only certificates.
    private func requireKeyInPlace() throws(InputError) {
        guard use.keyPath == use.certificate.path, Files.size(use.keyPath) > 0, !Files.holdsPrivateKey(use.keyPath)
        else { return }
        throw InputError(
            use.certificate.place, "the key of this certificate is not named in the same block; move it there")
    }

    private func sharing(_ path: String) -> InputError {
        InputError(use.certificate.place, "another certificate uses \(path) too; give this site a file of its own")
    }
}
