import AppPins
import Config
import Model
import Support
import System
import Verdicts

/// Closes the gaps that pins in the config stand for, and says so when the code's pins are no longer those.
struct DescribedPinning {
    private(set) var sources: [PinSource]
    private(set) var packages: [CompiledCode]
    /// The user has said that a difference is known.
    private let acceptsDifference: Bool

    init(_ describedPins: [DescribedPins], sources: [PinSource], packages: [CompiledCode], acceptsDifference: Bool) {
        self.sources = sources
        self.packages = packages
        self.acceptsDifference = acceptsDifference
        for same in describedPins.grouped(by: \.path) {
            let showsPins = closeGaps(same)
            if !showsPins { holdAgainstInventory(same) }
            for index in packages.indices {
                guard packages[index].isTree != true else {
                    self.packages[index].account(for: Set(same.flatMap(\.pins)))
                    continue
                }
                do { try describeEntry(same, in: index) } catch { self.sources.append(.unreadable(error)) }
            }
        }
    }

    /// The file that pins may keep its hashes in another. If the tree has none of them, they come from outside it.
    private mutating func holdAgainstInventory(_ entries: [DescribedPins]) {
        let inventory = packages.filter { $0.isTree == true }.reduce(into: Set<Pin>()) {
            $0.formUnion($1.saved?.inventory ?? [])
        }
        let pins = entries.flatMap(\.pins).distinct
        let gone = pins.filter { !inventory.contains($0) && !$0.isSHA1 }
        guard !gone.isEmpty, pins.contains(where: inventory.contains) else { return }
        noteStale(entries[0], "the tree no longer has \(listed(gone.map(\.base64)))", isUnsafe: true)
    }

    /// True if the file itself shows pins to hold the entries against.
    private mutating func closeGaps(_ entries: [DescribedPins]) -> Bool {
        let entry = entries[0]
        let open = sources.filter(\.hasUnreadPinning)
        let exact = open.filter {
            $0.draft.nearby?.path == entry.path
                || (Files.resolved($0.file) != nil && Files.resolved($0.file) == Files.resolved(entry.fromConfig))
        }
        let named =
            exact.isEmpty
            ? open.filter {
                $0.file.ends(withPath: entry.path) || $0.draft.nearby?.path.ends(withPath: entry.path) == true
            } : exact
        // A name that fits several files would close a gap that nobody has looked at.
        guard Set(named.map(\.file)).count == 1 else { return false }
        let pins = Set(entries.flatMap(\.pins))
        let nearby = named.compactMap(\.draft.nearby)
        let literals = nearby.flatMap(\.literals).distinct
        let certificates = nearby.filter(\.namesCertificates).flatMap(\.certificates)
        let shown = Set(
            literals + certificates.flatMap { [$0.key, $0.fingerprint] }
                + named.flatMap(\.policies).flatMap(\.pins).map(\.pin))
        let gone =
            literals.isEmpty && certificates.isEmpty
            ? [] : pins.filter { !shown.contains($0) && !($0.isSHA1 && !certificates.isEmpty) }.map(\.base64).sorted()
        // Those of another branch or environment are not the release's.
        let others = Set(nearby.compactMap(\.alternatives).joined().filter(pins.isDisjoint).joined())
        let new =
            (literals.filter { !pins.contains($0) && !others.contains($0) }
            + certificates.filter { pins.isDisjoint(with: [$0.key, $0.fingerprint]) }.map(\.key)).map(\.base64)
        let hosts = entries.flatMap(\.hosts)
        let leftOut = named.flatMap(\.policies).filter(\.hasUndecidedPins).map(\.pattern).filter { pattern in
            !hosts.contains {
                $0.reach == .everyHost || $0.name == pattern.name
                    || ($0.includesSubdomains && pattern.name.hasSuffix("." + $0.name))
            }
        }.map(\.spelling).distinct
        sources = sources.compactMap { source in
            named.contains { $0 === source } ? DescribedPinning.withoutGaps(source) : source
        }
        let differences = [
            gone.isEmpty ? nil : "it no longer has \(listed(gone))",
            new.isEmpty ? nil : "it has \(listed(new)), which the entry lacks",
            leftOut.isEmpty ? nil : "it also pins \(listed(leftOut))",
        ].compactMap(\.self)
        if !differences.isEmpty {
            noteStale(entry, differences.joined(separator: ", and "), isUnsafe: !gone.isEmpty || !leftOut.isEmpty)
        }
        return !literals.isEmpty || !certificates.isEmpty
    }

    private mutating func describeEntry(_ entries: [DescribedPins], in index: Int) throws(InputError) {
        let entry = entries[0]
        let code = packages[index]
        let isWhole = code.package.ends(withPath: entry.path)
        if !isWhole, try !PackageSearch.has(entry: entry.path, in: code) { return }
        packages[index].described.append(entry.path)
        sources.removeAll { $0.file == code.package && $0.pinsNothing && $0.policies.isEmpty }
        guard !isWhole, !code.isEncrypted, code.saved == nil,
            entry.path.firstMatch(of: compiledOnce(/(?i)trustkit|\.dex$/)) == nil
        else { return }
        let missing = try PackageSearch.missing(entries.flatMap(\.pins).distinct, from: entry.path, in: code)
        let gone = entries.flatMap { own in
            own.isShared && !own.pins.allSatisfy(missing.contains) ? [] : own.pins.filter(missing.contains)
        }
        if !gone.isEmpty { noteStale(entry, "it does not hold \(listed(gone.distinct.map(\.base64)))", isUnsafe: true) }
    }

    /// Pins that the code has lost would let a chain pass that the app refuses, so the gap is then open again.
    private mutating func noteStale(_ entry: DescribedPins, _ difference: String, isUnsafe: Bool) {
        guard let index = sources.firstIndex(where: { $0.policies.contains { $0.place == entry.place } }) else {
            return
        }
        var draft = sources[index].draft
        let fix = "Bring the entry up to date. If it is right as it is, waive `pins-stale` with its `app`."
        let message = "The pins of \(entry.path) differ from the entry that stands for it: \(difference)."
        draft.problems.append(SourceProblem(.pinsStale, at: entry.place, message, fix: fix))
        sources[index] = draft.finish()
        guard isUnsafe, !acceptsDifference else { return }
        var gap = SourceDraft(file: entry.path, client: .generic)
        gap.blindSpot = message
        gap.problems = [
            SourceProblem(
                .pinsUnreadable, at: entry.place,
                "Nothing tells what \(entry.path) pins now, since its entry is stale.", fix: fix)
        ]
        sources.append(gap.finish())
    }

    /// What was read of it. Nil if that is nothing.
    private static func withoutGaps(_ source: PinSource) -> PinSource? {
        var draft = source.draft
        draft.blindSpot = nil
        draft.nearby = nil
        draft.loosePins = []
        draft.problems.removeAll { $0.code == .pinsUnreadable }
        draft.policies.removeAll { $0.hasUndecidedPins || $0.enforcement == .undecided }
        let closed = draft.finish()
        return closed.constrainsAnything || closed.crash != nil ? closed : nil
    }
}

extension CompiledCode {
    /// Keeps these in the inventory, but no longer as a sign of unread pinning.
    fileprivate mutating func account(for pins: Set<Pin>) {
        guard var lists = saved else { return }
        let described = lists.hashes.mapValues { $0.filter(pins.contains) }.filter { !$0.value.isEmpty }
        lists.held = (lists.held ?? [:]).merging(described, uniquingKeysWith: +)
        lists.hashes = lists.hashes.mapValues { $0.filter { !pins.contains($0) } }.filter { !$0.value.isEmpty }
        saved = lists
    }
}
