import Support
import System

/// The sites of a Caddyfile whose certificates Caddy obtains itself.
struct Caddyfile {
    private typealias Line = (words: [String], place: Place, depth: Int)
    private(set) var sites: [(name: String, place: Place, reuses: Bool?, window: String?)] = []
    /// The sites that get a certificate of their own even beside a wildcard.
    private(set) var forced: Set<String> = []

    /// The ACME directories that each site's certificate may come from, in order.
    private(set) var directories: [String: [String]] = [:]
    /// With no issuer named, Caddy 2.8 and later fall back to ZeroSSL if they have an address of mail.
    private static func directories(in body: [Line], options: [Line]) -> [String] {
        guard !(body + options).contains(where: { $0.words.last == "internal" || $0.words == ["local_certs"] }) else {
            return []
        }
        let named = [body, options].map { lines in
            lines.compactMap { line -> String? in
                guard ["ca", "dir", "acme_ca", "issuer", "cert_issuer"].contains(line.words[0]) else { return nil }
                return line.words.first { $0.hasPrefix("https://") }
                    ?? (line.words.contains("zerossl") ? acmeDirectory(named: "zerossl") : nil)
            }
        }
        if let own = named.first(where: { !$0.isEmpty }) { return own }
        let hasIssuer = (body + options).contains { ["issuer", "cert_issuer"].contains($0.words[0]) }
        let hasMail =
            options.contains { $0.words[0] == "email" }
            || body.contains { $0.words[0] == "tls" && $0.words.contains { $0.contains("@") } }
        return Caddy.usualDirectories(withMail: hasMail && !hasIssuer)
    }

    init(_ file: InputFile, on machine: Machine? = nil) throws {
        var blocks: [(head: Line, body: [Line])] = []
        var depth = 0
        var head: [String] = []
        var isBare = false
        for (words, place) in try CaddyImports.lines(of: file, on: machine) {
            let line: Line = (words, place, depth)
            guard let last = line.words.last else { continue }
            if depth > 0 || isBare {
                blocks[blocks.count - 1].body.append(line)
            } else if line.words[0] == "import" {
                // A pattern that matches no file is the only import that brings nothing.
                guard line.words.count > 1, line.words[1].contains("*") else {
                    throw InputError(
                        line.place,
                        "imports \((line.words.dropFirst().first ?? "").quoted), which was not found, and may hold sites"
                    )
                }
            } else {
                head += line.words.filter { $0 != "{" }
                if last.hasSuffix(",") { continue }
                // A file with one site may leave out its braces.
                isBare = last != "{"
                blocks.append(((head, line.place, 0), []))
                head = []
            }
            depth += line.words.openedBraces
        }
        guard depth == 0 else { throw InputError(file: file.name, "has unbalanced braces: it may be truncated") }
        // Deeper in the global block, `pki` has a setting of the same name for Caddy's own CA.
        let options = blocks.first { $0.head.words.isEmpty }?.body.filter { $0.depth == 1 } ?? []
        for block in blocks where !block.head.words.isEmpty {
            let body = block.body
            if body.contains(where: { $0.words[0] == "tls" && $0.words.filter { $0 != "{" }.count == 3 }) { continue }
            let isOpen = body.contains { $0.words[0] == "import" }
            let setting = body.first { $0.words == ["reuse_private_keys"] }
            let window = (body + options).first { $0.words[0] == Caddy.windowOption }?.words.last
            for address in block.head.words.flatMap({ $0.split(separator: ",") }) where !address.hasPrefix("http://") {
                guard !address.contains("{") else {
                    throw InputError(
                        block.head.place,
                        "a site's name is the placeholder \(address.quoted); give the JSON that `caddy adapt` prints")
                }
                let name = (address.removingPrefix("https://") ?? String(address)).prefix { $0 != ":" && $0 != "/" }
                    .lowercased()
                directories[name] = Caddyfile.directories(
                    in: body, options: blocks.first { $0.head.words.isEmpty }?.body ?? [])
                if body.contains(where: { $0.words.contains("force_automate") }) { forced.insert(name) }
                if !name.isEmpty {
                    sites.append(
                        (name, setting?.place ?? block.head.place, setting != nil ? true : isOpen ? nil : false, window)
                    )
                }
            }
        }
    }
}
