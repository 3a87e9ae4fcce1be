import Model
import Verdicts

/// All that one run collected, as plain values.
package struct Evidence: Sendable {
    /// Devices' failure reports, and how many within how long are news.
    package struct FailureReports: Sendable {
        let tally: ReportTally
        let threshold: Int
        let window: Double

        package init(_ tally: ReportTally, threshold: Int, window: Double) {
            self.tally = tally
            self.threshold = threshold
            self.window = window
        }
    }

    package var endpoints: [EndpointEvidence]
    package var candidates: [Candidate]
    package var requestedKeys: [RequestedKey] = []
    /// A private CA's certificate, and the chain that is to take its place.
    package var replacedAuthority: (old: Certificate, new: [Certificate])?
    package var admission: AdmissionOutcome?
    /// What other machines report. Nil if the config names none.
    package var machines: MachineSurvey?
    /// Those that belong to no endpoint's files and are not the fleet's.
    package var gaps: [Gap]
    /// What the state file remembers. An endpoint that is absent is not compared with its past.
    package var histories: [HostPort: EndpointHistory] = [:]
    /// The latest that is known of the endpoints that this round of the daemon did not probe.
    package var otherEndpoints: [EndpointEvidence] = []
    /// Every lineage that `renewal` found.
    package var lineages: [Lineage] = []
    /// Files that are looked at by themselves, as no release's.
    package var looseSources: [PinSource] = []
    package var loosePackages: [CompiledCode] = []
    /// The source whose pins the releases must hold.
    package var reference: [PinSource]?
    /// A build, and the one that it follows.
    package var succession: (new: Release, old: Release)?
    package var failureReports: FailureReports?
    /// Problems that are open in the state file, and that this run cannot see for itself.
    package var openProblems: [Finding] = []
    /// Why each held renewal that has been acknowledged was, by its finding's id.
    package var acknowledged: [String: String] = [:]

    package init(endpoints: [EndpointEvidence] = [], candidates: [Candidate] = [], gaps: [Gap] = []) {
        self.endpoints = endpoints
        self.candidates = candidates
        self.gaps = gaps
    }
}
