import FoundationEssentials

extension PinSource {
    /// The policies with pins that apply to `host` and have not expired.
    package func currentPolicies(for host: Host, at time: Date) -> [Policy] {
        policies(for: host).filter { policy in
            policy.hasPinList && policy.expires.map { time < client.lapse(of: $0) } ?? true
        }
    }
}

extension Release {
    /// The pins that it enforces for `host` at `time`.
    package func pins(for host: Host, at time: Date) -> [DeclaredPin] {
        sources.flatMap { $0.currentPolicies(for: host, at: time) }.filter { $0.enforcement != .reportOnly }.flatMap(
            \.pins)
    }
}
