import Checks
import Model
import Support
import Verdicts

/// What `inspect` prints.
extension [PinSource] {
    /// A file that crashes its client has no policy in force, and lists none.
    package func json(evaluation: Evaluation) -> JSON {
        let sound = filter { $0.crash == nil }
        let policies = sound.flatMap { source in source.policies.filter(\.hasPinList).map { $0.json(in: source) } }
        let domains = sound.flatMap { source in
            source.policies.map { policy in
                JSON([
                    "source": source.file, "host": policy.pattern.written, "pinned": policy.hasPinList,
                    "includeSubdomains": policy.pattern.includesSubdomains, "anchors": policy.shownAnchors?.json,
                ])
            }
        }
        let anchors = sound.compactMap { source in source.baseAnchors?.json.adding(["source": source.file]) }
        return evaluation.envelope.adding([
            "policies": policies, "domains": domains, "baseAnchors": anchors,
            "loosePins": flatMap(\.loosePins).map(\.base64).sorted(),
        ])
    }

    package func text(evaluation: Evaluation, _ style: Style) -> String {
        (flatMap { $0.lines(style) + [""] } + evaluation.findings.paragraphs(style, at: evaluation.time)).dropLast()
            .asLines
    }
}

extension Policy {
    package var distinctPins: [DeclaredPin] { pins.distinct(by: { [$0.pin.base64, $0.level.rawValue] }) }

    fileprivate func json(in source: PinSource) -> JSON {
        JSON([
            "source": source.file, "line": place.line, "client": source.client.name, "host": pattern.written,
            "includeSubdomains": pattern.includesSubdomains, "expires": expires, "enforced": enforcement != .reportOnly,
            "condition": condition,
            "pins": distinctPins.map {
                JSON([
                    "pin": $0.pin, "level": $0.level.rawValue, "file": $0.place.file, "line": $0.place.line,
                    "wholeCertificate": $0.isWholeCertificate == true,
                    "known": KnownAuthority.of($0.pin)?.description,
                ])
            },
        ])
    }

    fileprivate func lines(_ style: Style) -> [String] {
        let reach: String? =
            switch pattern.reach {
            case .exact, .children, .everyHost: nil
            case .selfAndChildren: "and one level of subdomains"
            case .selfAndDescendants: "and all subdomains"
            }
        let notes = [
            reach, condition.map { "if \($0)" }, hasPinList ? nil : "no pins", expires.map { "expires \($0)" },
            enforcement == .reportOnly ? "report only" : nil, place.line.map { "line \($0)" },
        ]
        let rows = distinctPins.map { pin -> [Style.Cell] in
            [
                (pin.isWholeCertificate == true ? "certificate" : pin.level.rawValue, .dim), (pin.pin.base64, .plain),
                (pin.place.line.map { "line \($0)" } ?? "", .dim),
                KnownAuthority.of(pin.pin).map { ($0.description, $0.status == .retired ? .yellow : .plain) } ?? (
                    "", .plain
                ),
            ]
        }
        return [
            "  " + style(pattern.written, .bold) + " " + style(notes.compactMap(\.self).joined(separator: ", "), .dim)
        ]
            + style.table(rows, indent: "    ") + (shownAnchors?.lines(style) ?? [])
    }
}

extension PinSource {
    fileprivate func lines(_ style: Style) -> [String] {
        var lines = [
            style(file, .bold) + style(" (\(client.name))\(crash == nil ? "" : ", which crashes the app")")
        ]
        lines += policies.flatMap { $0.lines(style) }
        if let others = baseAnchors?.lines(style), !others.isEmpty {
            lines += ["  " + style("every other host", .bold)] + others
        }
        return constrainsAnything || blindSpot != nil
            ? lines : lines + ["  It declares no pin and no restricting anchor."]
    }
}

extension Anchors {
    private var certificates: [Certificate] { bundled.keys.sorted { $0.pin.base64 < $1.pin.base64 } }

    fileprivate var json: JSON { JSON(["system": trustsDevice, "certificates": certificates, "missing": missing]) }

    fileprivate func lines(_ style: Style) -> [String] {
        let names = certificates.map { "\($0.label) (\($0.pin))" } + missing.map { "\($0) (not found)" }
        if names.isEmpty { return trustsDevice ? [] : ["    trusts none of the system's roots"] }
        return [
            "    " + style("trusts \(trustsDevice ? "the system's roots and" : "only") \(listed(names, limit: 10))")
        ]
    }
}

extension Policy {
    /// Anchors that code sets are its pins too, and it trusts nothing beside them.
    fileprivate var shownAnchors: Anchors? {
        var shown = anchors
        if !pins.isEmpty, !place.file.hasEnding(".xml"), anchors?.place == place { shown?.trustsDevice = false }
        return shown
    }
}
