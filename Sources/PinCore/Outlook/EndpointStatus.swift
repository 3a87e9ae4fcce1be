import FoundationEssentials

/// The latest that is known of one endpoint.
package struct EndpointStatus: Sendable {
    /// What lies ahead. It is dear to work out and seldom changes, so it is made when first asked for, and kept
    /// for an hour while the chains and findings stay.
    package struct Ahead: Sendable {
        package let events: [Event]
        package let coverage: [Coverage]
        package let time: Date

        package init(_ assessment: JudgedEndpoint) {
            (events, coverage, time) = (assessment.events(from: assessment.time), assessment.coverage, assessment.time)
        }
    }

    package let assessment: JudgedEndpoint
    /// When every address last gave a chain.
    package let lastSuccess: Date?
    package var findings: [Finding] = []
    package var ahead: Ahead?

    package init(_ assessment: JudgedEndpoint, after earlier: EndpointStatus?) {
        self.assessment = assessment
        lastSuccess = assessment.observations.allSatisfy { $0.chain != nil } ? assessment.time : earlier?.lastSuccess
    }

    /// Takes over what was worked out for `earlier`, if that still holds. A reload makes new chains, so it never
    /// crosses one.
    package mutating func keepWhatLiesAhead(from earlier: EndpointStatus) {
        guard let kept = earlier.ahead, earlier.assessment.endpoint.name == assessment.endpoint.name,
            earlier.findings.elementsEqual(findings, by: { $0.id == $1.id }),
            !assessment.sightings.isEmpty || earlier.assessment.time == assessment.time,
            abs(assessment.time.timeIntervalSince(kept.time)) < .hour,
            earlier.assessment.sightings.elementsEqual(assessment.sightings, by: { $0.chain === $1.chain })
        else { return }
        ahead = kept
    }
}
