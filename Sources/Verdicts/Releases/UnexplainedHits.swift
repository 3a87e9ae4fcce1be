import Model
import Support

extension Release {
    /// The hits in its packages that nothing which was read explains: they show pinning that pinwatch cannot judge.
    /// `matched` are the pins by which the chain in question is accepted. Nil if there is no such chain.
    package func unexplained(among hits: [KeyHit], at host: Host, matched: [Pin]?) -> [KeyHit] {
        guard !hits.isEmpty, !packages.isEmpty else { return [] }
        let anchors = Set(sources.flatMap(\.statedAnchors).flatMap(\.bundled.keys).map(\.pin))
        let ofHost = Set(policies(for: host).flatMap(\.pins).map(\.pin))
        // A tree's gap has been told already, with all that is near it.
        let isOpen = hasUnknownPins(for: host) || policies(for: host).contains(where: \.hasUndecidedPins)
        return hits.filter { hit in
            guard let code = packages.first(where: { $0.identity == hit.code }), code.isTree != true || !isOpen,
                !code.isIgnored(hit.entry),
                !code.described.contains(where: {
                    "\(code.package)!\(hit.entry)".ends(withPath: $0) || code.package.ends(withPath: $0)
                })
            else { return false }
            guard anchors.isDisjoint(with: hit.hashes), !wasRead(hit) else { return false }
            guard !ofHost.isDisjoint(with: hit.hashes) else { return true }
            // A second copy of the host's pins must also hold the one that this chain needs.
            guard let matched, !matched.isEmpty else { return false }
            return !hits.contains {
                $0.code == hit.code && $0.entry == hit.entry && $0.hashes.contains(where: matched.contains)
            }
        }
    }

    /// The entry is where a reader found that pin. Code may keep its strings in another DEX file than its calls.
    private func wasRead(_ hit: KeyHit) -> Bool {
        sources.contains { source in
            let isInCode = hit.entry.hasSuffix(".dex") && source.client != .android
            return (isInCode && !source.loosePins.isDisjoint(with: hit.hashes))
                || source.policies.contains {
                    $0.pins.contains {
                        hit.hashes.contains($0.pin) && (isInCode || $0.place.file.ends(withPath: hit.entry))
                    }
                }
        }
    }
}

extension Verdict {
    /// Unknown, if it connects and its package holds a key in use where nothing was read.
    func doubting(_ hits: [KeyHit], at host: Host) -> Verdict {
        guard outcome == .connects,
            let hit = cohort.release.unexplained(among: hits, at: host, matched: result.matched).first
        else { return self }
        var open = ClientResult.unknown(
            .pinsUnreadable, stage: .setUp,
            "\(hit.entry) \(hit.failure ?? "holds a key in use"), and its code was not read.")
        open.matched = result.matched
        return Verdict(cohort: cohort, client: client, result: open)
    }
}
