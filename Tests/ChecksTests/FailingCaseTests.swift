import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts
import Wording

/// For each code, evidence on which its check fails. `AnswerTests` has each one's pass and unknown.
struct FailingCaseTests {
    /// These are made by the alerting, and tested there.
    static let ofAlerting: Set<FindingCode> = [.testAlert, .addressMissing]

    let error = InputError(file: "file", "is empty")
    let current = chain(for: "current")
    let sound = catalog(soundRelease)

    @Test(arguments: FindingCode.allCases.filter { !ofAlerting.contains($0) })
    func eachCheckCanFailAndSaysWhyAndWhatToDo(code: FindingCode) throws {
        let finding = try #require(failing(code).findings(code).first)
        #expect(finding.headline.hasSuffix("."))
        #expect(finding.fix.count > 5)
        #expect(check(served(current), with: sound).findings(code).isEmpty)
        let stored = try JSONDecoder().decode(Finding.self, from: try JSONEncoder().encode(finding))
        #expect(stored.id == finding.id)
        #expect(stored.words == finding.words)
        #expect(stored.causeKey == finding.causeKey)
    }

    func failing(_ code: FindingCode) -> Evaluation {
        switch code {
        case .lockout: serving(chain(for: "stranger"))
        case .lockoutAccepted:
            check(served(current), with: catalog(soundRelease, release("0", source(["old"]), status: .retired)))
        case .invalidChain: serving(chain(for: "current", days: -90 ... -1))
        case .incompleteChain: serving(chain(leaf(key("current"))))
        case .unreachable: check(served(nil), with: sound)
        case .notProbed: check(EndpointEvidence(pending: endpoint, at: now), with: sound)
        case .massFailure: check(served(nil, nil, nil, nil, nil, nil, nil, nil, nil, nil), with: sound)
        case .nodesDisagree: check(served(current, chain(for: "backup")), with: sound)
        case .weakKey: serving(chain(leaf(key("current", .rsa(bits: 1024))), issuer))
        case .expiring: serving(chain(for: "current", days: -85...5))
        case .renewalOverdue: serving(chain(for: "current", days: -72...18))
        case .chainExpiring: check(served(chain(for: "current", days: -1...4000)), with: sound)
        case .deviceLockout: check(served(publicChain(in: stores("android-14.."))), with: catalog(phoneApp()))
        case .deviceAssumed: check(served(publicChain()), with: catalog(phoneApp(on: .percent(["android-30": 100]))))
        case .pathDependent:
            review(.key(request), catalog: catalog(release("1", source(["Root", "spare"]))), at: now).evaluation
        case .addressSkipped: seeing { $0.skippedAddresses = ["[2001:db8::1]:443"] }
        case .crlUnavailable: seeing { $0.revocationFailure = "it timed out" }
        case .revoked: seeing { $0.revocations = [Revocation(of: current.leaf, at: now, for: .other)] }
        case .ariUnavailable: seeing { $0.windowFailures = ["it timed out"] }
        case .renewalMoved:
            seeing {
                $0.renewalWindows = [
                    RenewalWindow(
                        certificate: current.leaf.fingerprint, start: now, end: now + .day, explanation: nil,
                        after: nil, nextQuery: now)
                ]
            }

        case .keyChanged: changing(to: chain(for: "backup"))
        case .renewed: changing(to: chain(for: "current", days: 0...90))
        case .caChanged: changing(to: chain(leaf(key("current"), by: otherIssuer), otherIssuer))
        case .intermediateChanged: changing(to: chain(leaf(key("current"), by: sibling), sibling))
        case .keyNotReused: hook(chain(for: "backup"), replacing: current, with: sound).evaluation
        case .keyMismatch: gating { $0.key = KeyFile(path: "key", key: key("backup"), isPrivate: true) }
        case .unloadableFile: gating { $0.loadErrors = [error] }
        case .nameDropped:
            gate(chain(leaf(key("current"), hosts: ["www.test"]), issuer), replacing: current, with: sound).evaluation

        case .renewalWillRekey: renewing(.fresh)
        case .renewalUnknown: renewing(.unknown)
        case .renewalWillFail: renewing(.unknown) { $0.failure = problem(code) }
        case .hookIneffective: renewing(.kept(nil)) { $0.bypasses = [problem(code)] }
        case .filesSkipped: renewing(.kept(nil)) { $0.skipped = ["crontab"] }
        case .renewalBlocked: installing(chain(for: "stranger", days: 0...90))
        case .notDeployed: installing(chain(for: "current", days: 0...90))
        case .noLineage: renewal(with: sound)
        case .lifetimeCut:
            at(chain(for: "current", days: -1...190)) { ($0.isRenewedByHand, $0.authority) = (true, .public) }
        case .managedKey: at(current) { $0.managedBy = Provider("a CDN") }
        case .nextChain:
            check(served(chain(on: route("google"))), with: app(pinning: publicPins("GTS Root R4", "GTS Root R1")))
        case .stagingRefused: seeing { $0.staged = served(chain(for: "stranger")).observations }
        case .stagingUnknown: seeing { $0.staged = served(nil).observations }
        case .caTableOld:
            evaluate(
                auditOf: app(pinning: rootPins(of: "google")), reference: nil,
                at: KnownAuthority.tableDay!.start + 366 * .day)
        case .backupNotPinned:
            at(current) { $0.backupKeys = [KeyFile(path: "key", key: key("stranger"), isPrivate: true)] }
        case .caChangeAhead:
            check(
                served(current),
                with: catalog(release("1", source(["Root", "spare"]))) {
                    $0.authorityChanges = [
                        AuthorityChange(day: (now + 30 * .day).day, leaving: [root.pin], note: "a new root")
                    ]
                })

        case .pinsUnreadable: pinning(unreadableSource)
        case .pinsMissing: pinning(sourceWithoutPins)
        case .configRejected: pinning(crashingSource)
        case .malformedPin, .pinningBypassed, .neverMatches: pinning(reporting(problem(code)))
        case .noBackupPin: pinning(source(["current"]))
        case .notPinned: pinning(source(["current", "backup"], host: "apj.test"))
        case .pinsDisagree:
            check(
                served(current), with: catalog(release("1", source(["current", "backup"]), source(["Root", "spare"]))))
        case .leafAndCAPins: pinning(source(["current", "backup"], client: .apple) { $0.lists = [.leaf, .ca] })
        case .keyTypeLimit: policy { $0.keyTypes = ["RSA 2048"] }
        case .certificatePin: policy { $0.pins[1].isWholeCertificate = true }
        case .pinSetExpiring: policy { $0.expires = (now + 10 * .day).day }
        case .pinSetExpired: policy { $0.expires = (now - 10 * .day).day }
        case .wrongHash: policy { $0.pins.append(declared(current.leaf.fingerprint)) }
        case .intermediatePin:
            policy { $0.pins = KnownAuthority.all.filter { !$0.isRoot }.prefix(2).map { declared($0.pin) } }
        case .unwatchedPattern: pinning(source(["current", "backup"], host: "*.elsewhere.test"))
        case .dummyPin:
            auditing(source(["current"]) { $0.pins.append(declared(Pin(digest: [UInt8](repeating: 0, count: 32)))) })
        case .noOwner: auditing(source(["current", "backup"])) { $0.endpoints = [endpoint] }
        case .sharesRead:
            auditing(source(["current", "backup"])) { $0.adoptionFiles = [("users.csv", ["users"], nil)] }
        case .codeNotRead:
            check(
                served(current),
                with: catalog(
                    Release(
                        info: soundRelease.info, sources: soundRelease.sources,
                        packages: [CompiledCode(package: "a.ipa")], roots: bothRoots)))
        case .hostUnpinned: building(source(["current", "backup"], host: "www.test"))
        case .pinDropped: building(source(["backup", "spare"]))

        case .compromisedKey: setting { $0.compromisedKeys = [pin("current")] }
        case .pinsStale: setting { $0.savedConfigs = [("pins.json", now - 40 * .day)] }
        case .sharesStale: setting { $0.adoptionFiles = [("users.csv", ["users"], (now - 40 * .day).day)] }
        case .pinnedLifeline: remote(.unavailable(cause: "down"), at: "api.test")
        case .pinsetRefused: remote(.refused(cause: "a bad signature"))
        case .pinsetRollback: remote(.fetched(set(), highestVersion: 2))
        case .killSwitch: remote(.fetched(set(isKillSwitch: true), highestVersion: 1))
        case .storedPinSet: remote(.stored(set()))

        case .fileUnreadable: missing(.unreadable(.roots, error))
        case .stateUnusable: missing(.unreadable(.stateFile, error))
        case .hookFailed: missing(.notInstalled(error))
        case .notInstalled: missing(.nothingInstalled(folder: "tls"))
        case .alertNotSent: missing(.alertNotSent(error))
        case .fileNotWritten: missing(.notWritten(error, purpose: "the metrics file"))
        case .reloadRefused: missing(.reloadRefused(cause: "a bad config"))
        case .listenerCertificate: missing(.listenerCertificate(path: "own.pem", cause: "it has expired"))
        case .centreUnavailable: missing(.centreUnavailable(centre: "centre.test", cause: "down", copyFrom: "today"))
        case .monitorBehind: missing(.behind(overdue: 5, total: 9))

        case .reportSurge: reported(.ownChain)
        case .foreignReports: reported(.foreignChain)
        case .ctWouldLockOut: logging(pin("stranger"))
        case .ctUnknownKey: logging(pin("backup"))
        case .ctUnavailable:
            evaluate(.feed(0, gaps: [Gap(.feedUnavailable(feed: "log", cause: "down"))]), catalog: sound, at: now)
        case .fleetUnavailable: surveying { $0.failure = "it is down" }
        case .machineSilent:
            surveying {
                $0.take(
                    [MachineReport(name: "web", hostname: "web", lastSeen: now - 30 * .day, interval: 300)], after: [],
                    retired: [], at: now)
            }
        case .regionsDisagree:
            surveying { $0.take([endpoint.name: ["eu": ["one"], "us": ["two"]]], after: [], retired: [], at: now) }
        case .testAlert, .addressMissing: serving(current)
        }
    }
}

extension FailingCaseTests {
    var sibling: Certificate { authority("Sibling", issuer: root) }
    var request: RequestedKey {
        RequestedKey(CertificateRequest(key: key("backup"), names: current.leaf.names), for: [endpoint], replacing: nil)
    }

    func problem(_ code: FindingCode) -> SourceProblem {
        SourceProblem(code, at: Place("app"), "It is so.", fix: "Mend it.")
    }
    func declared(_ pin: Pin) -> DeclaredPin { DeclaredPin(pin, level: .any, place: Place("app")) }
    func set(isKillSwitch: Bool = false) -> RemoteSetStatus.Contents {
        RemoteSetStatus.Contents(
            version: 1, notAfter: now + 90 * .day, isKillSwitch: isKillSwitch, pinsItsOwnHost: false)
    }

    func reporting(_ problem: SourceProblem) -> PinSource {
        var draft = source(["current", "backup"]).draft
        draft.problems = [problem]
        return draft.finish()
    }

    func serving(_ chain: Chain) -> Evaluation { check(served(chain), with: sound) }
    func missing(_ cause: Gap.Cause) -> Evaluation { check(served(current), with: sound, gaps: [Gap(cause)]) }
    func pinning(_ source: PinSource) -> Evaluation { check(served(current), with: catalog(release("1", source))) }
    func policy(_ adjust: (inout Policy) -> Void) -> Evaluation {
        pinning(source(["current", "backup"], adjust: adjust))
    }
    func setting(_ adjust: (inout ReleaseCatalog.Settings) -> Void) -> Evaluation {
        check(served(current), with: catalog(soundRelease, adjust: adjust))
    }

    func remote(_ state: RemoteSetStatus.State, at host: String = "pins.test") -> Evaluation {
        setting {
            $0.remoteSets = [
                RemoteSetStatus(
                    release: soundRelease.info, host: Host(canonical: host)!, place: Place("config"), state: state)
            ]
        }
    }

    func seeing(_ adjust: (inout EndpointEvidence) -> Void) -> Evaluation {
        var seen = served(current)
        adjust(&seen)
        return check(seen, with: sound)
    }

    func at(_ chain: Chain, _ adjust: (inout Endpoint) -> Void) -> Evaluation {
        var settings = endpoint
        adjust(&settings)
        return check(served(chain, at: settings), with: sound)
    }

    func changing(to new: Chain) -> Evaluation {
        var memory = ChainMemory()
        _ = memory.see([ChainRecord(path: current.paths[0].certificates)])
        var survey = Survey(.everything, endpoints: [served(new)])
        survey.histories[endpoint.name] = EndpointHistory(memory: memory, openChanges: [])
        return evaluate(survey, catalog: sound, at: now)
    }

    func gating(_ adjust: (inout Candidate) -> Void) -> Evaluation {
        var candidate = Candidate(current, for: [endpoint])
        adjust(&candidate)
        return review(.chain(candidate), catalog: sound, at: now).evaluation
    }

    func renewing(_ nextKey: Lineage.NextKey, _ adjust: (inout Lineage) -> Void = { _ in }) -> Evaluation {
        check(served(current, files: files(issued: current, nextKey: nextKey, adjust: adjust)), with: sound)
    }

    func installing(_ issued: Chain) -> Evaluation {
        check(served(current, files: files(issued: issued, nextKey: .kept(nil), installed: current)), with: sound)
    }

    func auditing(_ source: PinSource, _ adjust: (inout ReleaseCatalog.Settings) -> Void = { _ in }) -> Evaluation {
        evaluate(auditOf: catalog(release("1", source), adjust: adjust), reference: nil, at: now)
    }

    func building(_ source: PinSource) -> Evaluation {
        evaluate(
            buildOf: catalog(release("2", source, status: .upcoming)), after: soundRelease, on: [], reference: nil,
            at: now)
    }

    func reported(_ kind: ReportTally.Kind) -> Evaluation {
        var tally = ReportTally()
        for _ in 1...5 { tally.add(ReportTally.Group(kind, host: api, label: "1"), at: now) }
        return evaluate(.failureReports(FailureReports(tally, threshold: 1, window: .hour)), catalog: sound, at: now)
    }

    func logging(_ key: Pin) -> Evaluation {
        var seen = served(current)
        seen.issuances = [Issuance(key: key, issuerName: "CN=Issuer", issuerKey: issuer.pin)]
        return evaluate(logsOf: [seen], gaps: [], catalog: sound, at: now)
    }

    func surveying(_ adjust: (inout MachineSurvey) -> Void) -> Evaluation {
        var survey = MachineSurvey(source: "metrics")
        adjust(&survey)
        return evaluate(.machines(survey), catalog: sound, at: now)
    }
}
