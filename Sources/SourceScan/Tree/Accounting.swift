import Model
import PinReading
import Support
import System
import Verdicts

/// Sees to it that every literal in the shape of a pin ends in a policy or in a gap, and gives each gap what is near it.
package struct Accounting {
    private static let mostCertificates: Int = 8
    /// Links to these are in licences, schemas and comments, and are never an app's own servers.
    private static let commonDomains: [String] = [
        "apache.org", "w3.org", "android.com", "apple.com", "github.com", "google.com", "stackoverflow.com",
    ]

    package let tree: SourceTree
    package let literals: [PinLiteral]

    package init(tree: SourceTree, literals: [PinLiteral]) {
        self.tree = tree
        self.literals = literals
    }

    package func addingGaps(to sources: [PinSource]) -> [PinSource] {
        let signFiles = Set(sources.filter { $0.hasUnreadPinning || $0.constrainsAnything }.map(\.file))
        let readFiles = Set(sources.flatMap(\.policies).flatMap(\.pins).map(\.place.file))
        let crashing = Set(sources.filter { $0.crash != nil }.map(\.file))
        // Gradle gives one name a value for each build, and the release's has been read.
        let unread = literals.filter {
            !$0.wasRead(by: sources) && !crashing.contains($0.place.file)
                && !($0.place.file.contains(".gradle") && readFiles.contains($0.place.file))
        }
        var drafts = sources.map(\.draft)
        let gaps = drafts.indices.filter { sources[$0].hasUnreadPinning }
        var near = Dictionary(uniqueKeysWithValues: gaps.map { ($0, literals(near: drafts[$0].file, among: unread)) })
        let taken = Set(near.values.joined().map(\.place))
        let harmless = Set(tree.filesThatRefuseNothing.flatMap { literals(near: $0, among: unread) }.map(\.place))
        let loose = unread.filter {
            !taken.contains($0.place) && !harmless.contains($0.place)
                && ($0.isCalledPin || (signFiles.contains($0.place.file) && !$0.pin.isSHA1))
        }
        // Pins in a file of constants or settings are those of the code that shows none.
        if case let bare = gaps.filter({ near[$0]?.isEmpty == true }), !bare.isEmpty {
            for index in bare { near[index] = loose }
        } else {
            for same in loose.grouped(by: \.place.file) {
                var draft = SourceDraft(file: same[0].place.file, client: .generic)
                draft.leaveOpen(
                    at: same[0].place,
                    "which hosts \(listed(same.map(\.pin.base64).distinct, limit: 3)) \(same.count == 1 ? "is" : "are") pinned for"
                )
                near[drafts.count] = same
                drafts.append(draft)
            }
        }
        for (index, found) in near {
            drafts[index].describeGap(by: nearby(drafts[index], literals: found))
            drafts[index].takeTable(found)
        }
        return drafts.indices.map { near[$0] == nil ? sources[$0] : drafts[$0].finish() }
    }

    /// Those in the file, and those in the constants that it names.
    private func literals(near file: String, among unread: [PinLiteral]) -> [PinLiteral] {
        let code = tree.code(at: file)
        return unread.filter { literal in
            guard literal.place.file != file else { return true }
            return literal.name.map { name in
                code?.uses[name] != nil
                    && (literal.isCalledPin
                        || name.lowercased().firstMatch(of: compiledOnce(/hash|key|print|sha/)) != nil)
            } == true
        }
    }

    private func nearby(_ draft: SourceDraft, literals: [PinLiteral]) -> NearbyPins {
        var nearby = draft.nearby ?? NearbyPins()
        let code = tree.code(at: draft.file)

        nearby.path = tree.relativePath(of: draft.file)
        nearby.literals = literals.map(\.pin).distinct
        let undecided = draft.policies.filter(\.hasUndecidedPins).map(\.pattern.spelling)
        // Of several hosts in a file, nothing tells which the pins are for.
        let hostsInCode = draft.blindSpot == nil ? [] : code.map(hosts(in:)) ?? []
        nearby.hosts = (undecided + (hostsInCode.count == 1 ? hostsInCode : [])).distinct
        if !literals.isEmpty, literals.allSatisfy({ $0.host != nil }) {
            nearby.pinsByHost = Dictionary(
                uniqueKeysWithValues: literals.grouped(by: \.host).map { ($0[0].host ?? "", $0.map(\.pin).distinct) })
        }
        let sets = nearby.pinsByHost == nil ? [literals] : literals.grouped(by: \.host)
        let alternatives = sets.map {
            $0.grouped { [$0.place.file, $0.environment(isShared: $0.place.file != draft.file)] + $0.branch }.map {
                $0.map(\.pin).distinct
            }
        }
        if alternatives.contains(where: { Set($0.map(Set.init)).count > 1 })
            || nearby.hosts.count > 1 && nearby.pinsByHost == nil || nearby.lacksPins == true && !literals.isEmpty
        {
            nearby.alternatives = Array(alternatives.joined())
        }
        guard literals.isEmpty, !nearby.namesCertificates else { return nearby }
        let bundled = tree.certificateFiles()
        let named = code.map { tree.certificates(namedIn: $0) } ?? []
        let certain = named.map(\.certificate)
        nearby.namesCertificates = !certain.isEmpty
        // Files of one name in several source sets replace one another.
        let variants = named.grouped(by: \.file).map { (name: $0[0].file.fileName, keys: $0.map(\.certificate.pin)) }
        if variants.grouped(by: \.name).contains(where: { Set($0.map(\.keys)).count > 1 }) {
            nearby.alternatives = variants.map(\.keys)
        }
        let chosen = (certain.isEmpty ? bundled.map(\.certificate) : certain).distinct
        nearby.certificates =
            chosen.count <= Accounting.mostCertificates || !certain.isEmpty ? chosen.map(NearbyPins.Bundled.init) : []
        return nearby
    }

    private func hosts(in code: Code) -> [String] {
        code.tokens.indices.filter { code[$0].kind == .string }.compactMap { Accounting.host(in: code[$0].text) }
            .distinct
    }

    /// The host of an HTTPS URL, or a bare name or pattern. File names and reversed names look like those, and are not.
    package static func host(in text: String) -> String? {
        guard text.utf8.count < 300,
            let match = text.prefixMatch(
                of: compiledOnce(/((?:https|wss):\/\/)?((?:\*\*?\.)?(?:[a-z0-9][a-z0-9-]*\.)+([a-z]{2,}))(?:$|[:\/?])/))
        else { return nil }
        let endings = [
            "cer", "crt", "der", "pem", "bks", "jks", "json", "xml", "plist", "txt", "store", "dart", "png", "js",
            "html",
            "key", "db",
        ]
        let isName =
            match.1 != nil
            || (match.2.count == text.count && !endings.contains(String(match.3))
                && text.prefixMatch(of: compiledOnce(/(com|org|net|io|java|android)\./)) == nil)
        return isName && !commonDomains.contains { match.2 == $0 || match.2.hasSuffix("." + $0) }
            ? String(match.2) : nil
    }
}

extension SourceDraft {
    /// TrustKit's one dictionary is put together at run time, from a table of records that each have a host and its pins.
    fileprivate mutating func takeTable(_ literals: [PinLiteral]) {
        guard client == .trustKit, policies.isEmpty, let table = nearby?.pinsByHost, nearby?.alternatives == nil,
            Set(literals.map(\.place.file)).count == 1, table.values.allSatisfy({ $0.count > 1 })
        else { return }
        self = SourceDraft(file: file, client: client)
        for same in literals.grouped(by: \.host) {
            let (host, place) = (same[0].host ?? "", same[0].place)
            var policy = Policy(
                pattern: pattern(
                    host.removingPrefix("**.") ?? host, includeSubdomains: host.hasPrefix("**."), at: place),
                place: place)
            policy.pins = same.map { DeclaredPin($0.pin, level: .any, place: $0.place) }
            policy.lists = [.any]
            add(policy)
        }
    }
    /// Makes the fix of each of its gaps the entry to paste.
    package mutating func describeGap(by found: NearbyPins) {
        nearby = found
        problems = problems.map {
            $0.code != .pinsUnreadable || $0.fix == SourceDraft.flavorFix
                ? $0 : SourceProblem($0.code, at: $0.place, host: $0.host, $0.message, fix: found.fix)
        }
    }
}

extension SourceTree {
    /// The certificates that `code` spells out, and those of the tree whose files it names.
    package func certificates(namedIn code: Code, within range: Range<Int>? = nil) -> [(
        file: String, certificate: Certificate
    )] {
        let positions = range ?? code.tokens.indices
        let strings = positions.filter { code[$0].kind == .string }.map { code[$0].text }
        let resources = positions.filter { code[$0].is("raw") && code[$0 + 1].is(".") }.map { code[$0 + 2].text }
        return strings.flatMap(Certificate.all(inLiteral:)).map { (code.file, $0) }
            + certificateFiles().filter { file, _ in
                let stem = file.fileStem
                return resources.contains(stem) || strings.contains { $0.fileName == file.fileName || $0 == stem }
            }
    }
}

extension PinLiteral {
    /// What in its name tells one environment's pins from another's. In a file that others share, any word may.
    fileprivate func environment(isShared: Bool) -> String {
        let own = (key ?? name ?? "").lowercased()
        guard isShared, host == nil else {
            return ["prod", "live", "stag", "sandbox", "dev", "test", "qa", "mainnet", "beta"].filter(own.contains)
                .joined()
        }
        return own.replacing(compiledOnce(/backup|spare|secondary|primary|main|next|new|old|current|[^a-z]/), with: "")
    }
}
