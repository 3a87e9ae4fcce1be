import Checks
import Model
import Support
import Verdicts

package let endpoint = Endpoint(HostPort(api))

/// One address for each chain. Nil is an address that failed. A renewal has been seen to keep the key.
package func served(_ chains: Chain?..., at endpoint: Endpoint = endpoint, files: EndpointFiles = EndpointFiles())
    -> EndpointEvidence
{
    let observations = chains.enumerated().map { index, chain in
        Observation(
            endpoint: endpoint.name, address: "192.0.2.\(index + 1):443", chain: chain,
            failure: chain == nil ? .noHandshake("connection refused") : nil)
    }
    var seen = EndpointEvidence(endpoint, observations: observations, files: files, at: now)
    seen.hasKeptKey = true
    return seen
}

/// A client's files, whose newest certificate is `issued`.
package func files(
    issued: Chain, nextKey: Lineage.NextKey, installed: Chain? = nil, name: String = "api.test",
    adjust: (inout Lineage) -> Void = { _ in }
) -> EndpointFiles {
    var lineage = Lineage(client: "certbot", name: name, place: Place(name + ".conf"))
    lineage.certificates = issued.served
    lineage.key = KeyFile(path: "privkey.pem", key: issued.leaf.key, isPrivate: true)
    lineage.nextKey = nextKey
    lineage.fix = "Turn reuse on."
    adjust(&lineage)
    var files = EndpointFiles()
    files.lineages = [lineage]
    files.issued[issued.leaf] = issued
    files.installed = installed.map { [EndpointFiles.InstalledPair(folder: "tls", chain: $0, key: nil)] } ?? []
    return files
}

package func check(
    _ seen: EndpointEvidence..., with catalog: ReleaseCatalog, gaps: [Gap] = [], extent: Survey.Extent = .everything
)
    -> Evaluation
{
    evaluate(Survey(extent, endpoints: seen, gaps: gaps), catalog: catalog, at: now)
}

package func renewal(_ seen: EndpointEvidence..., with catalog: ReleaseCatalog, gaps: [Gap] = []) -> Evaluation {
    var survey = RenewalSurvey()
    (survey.endpoints, survey.gaps) = (seen, gaps)
    return evaluate(survey, catalog: catalog, at: now)
}

package func gate(_ new: Chain, replacing old: Chain? = nil, with catalog: ReleaseCatalog) -> ChangeReview {
    review(.chain(Candidate(new, for: [endpoint], replacing: old)), catalog: catalog, at: now)
}

package func hook(_ new: Chain, replacing old: Chain? = nil, with catalog: ReleaseCatalog) -> ChangeReview {
    review(.renewal([Candidate(new, for: [endpoint], replacing: old)]), catalog: catalog, at: now)
}

extension ChangeReview {
    package var problems: Set<String> { evaluation.problems }

    package func findings(_ code: FindingCode) -> [Finding] { evaluation.findings(code) }
    package func exitCode(failOn threshold: Severity) -> Int32 { evaluation.exitCode(failOn: threshold) }
}

extension Evaluation {
    /// Each finding above `info`, as "severity code".
    package var problems: Set<String> {
        Set(findings.filter { $0.severity > .info }.map { "\($0.severity) \($0.code.rawValue)" })
    }

    package func findings(_ code: FindingCode) -> [Finding] { findings.filter { $0.code == code } }
}
