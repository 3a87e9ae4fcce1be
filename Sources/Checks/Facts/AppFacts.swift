import FoundationEssentials
import Model
import Support

/// About the choice of pins. The finding's host may be a pattern.
package enum PinFact: Sendable {
    case hashOfNothing
    case placeholder(Pin, pinsAuthority: Bool)
    case singlePin(pinsAuthority: Bool, command: String)
    case allOnPath(command: String)
    case leafAndCALists
    case wholeCertificate
    case keyTypes([String])
    case intermediates([KnownAuthority], command: String)
    case thirdParty
    case managedKey(provider: String, command: String)
    case wrongHash(Pin, of: Certificate)
    case breakable(Pin)
    case leaked(Pin)
    case expiry(Day)
    case stacksDisagree(otherFile: String)
    case appsDisagree(other: ReleaseInfo)
    case lifeline(Endpoint.Role)
    case lacksPinsOfSource([Pin])
    case unwatched
    case subdomainsUnwatched
    case backupNotPinned(KeyFile)
    case notPinned(misspelling: String?)
    case noOwner
    case flawsOfOldRelease([FindingCode])
}

/// About a release's files, and how one build follows another.
package enum ReleaseFact: Sendable {
    package enum RemoteSet: Sendable {
        case notFetched
        case stored(version: Int)
        case refused(cause: String)
        case wentBack(from: Int, to: Int)
        case ends(Date, hasEnded: Bool)
        case killSwitch
        case onPinnedDomain
        case pinsOwnDomain
    }

    case codeNotRead(CompiledCode, hadKeys: Bool)
    case notSearched(entry: String, failure: String, NearbyPins)
    /// `leaves` are the keys of the chains that were judged.
    case holdsKeys([KeyHit], leaves: [(pin: Pin, isServed: Bool)], NearbyPins)
    case debuggable
    case savedLongAgo(Day)
    case shares(columns: [String], day: Day?)
    case keyDropped(KeyHit, from: ReleaseInfo)
    case pinsDropped([Pin])
    case spareKeyNotPinned(KeyFile, isNext: Bool)
    /// `host` is nil if the whole of the pattern is lost.
    case unpinned(HostPattern, host: Host?, by: ReleaseInfo)
    case remoteSet(at: Host, RemoteSet)
}

/// What devices, logs and other machines report.
package enum OutsideFact: Sendable {
    case failureReports([(count: Int, label: String)], window: Double)
    /// The three are users, and nil where there are none.
    case logged(Issuance, isPinnedKey: Bool, refusing: String?, accepting: String?, open: String?)
    case regionsDisagree([(probers: [String], keys: [String])])
    case machineSilent(MachineReport, source: String, isClockWrong: Bool)
    case machinesUnread(source: String, failure: String?)
    case machinesForgotten(cause: String)
    case addressesLeftDNS(open: FindingCode, id: String)
}
