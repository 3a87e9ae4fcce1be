import Model

/// Whether something may be put in service.
package enum Decision: Sendable {
    case safe
    /// Not all users are known to connect, and holding it back would help none of them.
    case noWorse
    case hold([Finding])
    case unknown([Gap])

    package var isSafe: Bool { if case .safe = self { true } else { false } }

    package var goesAhead: Bool { if case .noWorse = self { true } else { isSafe } }
    package var isHold: Bool { if case .hold = self { true } else { false } }

    /// Its name in JSON.
    package var name: String {
        switch self {
        case .safe: "safe"
        case .noWorse: "no-worse"
        case .hold: "hold"
        case .unknown: "unknown"
        }
    }

    /// The decision on two things that can only be deployed together.
    func joined(with other: Decision) -> Decision {
        switch (self, other) {
        case (.hold(let first), .hold(let second)): .hold(first + second)
        case (.unknown(let first), .unknown(let second)): .unknown(first + second)
        case (.hold, _), (_, .safe), (.unknown, .noWorse): self
        default: other
        }
    }
}

/// What `check` would call critical holds the candidate back, unless the chain in use has that same fault. An unknown
/// verdict holds it back too, unless it keeps the key, the root and all else that the app holds: holding that back would only let the
/// certificate in use run out.
func decide(_ findings: [Finding], gaps: [Gap], replacing replacement: Replacement?) -> Decision {
    let faults = findings.filter { finding in
        finding.severity == .critical && finding.gap?.kind != .unknownVerdict
            && replacement?.hadAlready(finding) != true
    }
    guard faults.isEmpty else { return .hold(faults) }
    let unknowns = gaps.filter { $0.kind == .unknownVerdict }
    return unknowns.isEmpty || replacement?.isHarmless(despite: unknowns) == true ? .safe : .unknown(unknowns)
}
