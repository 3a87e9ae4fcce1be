import Model
import Support
import Verdicts

/// About one endpoint: what it serves or would serve, and its files.
protocol EndpointRule: SendableMetatype {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding]
}

/// About a candidate as a whole.
protocol CandidateRule: SendableMetatype {
    static func findings(for candidate: JudgedCandidate) -> [Finding]
}

/// About the apps and the config.
protocol AppRule: SendableMetatype {
    static func findings(in apps: AppFiles) -> [Finding]
}

/// The rules, by the question that they answer. A new one is a file and a word here.
enum CheckLists {
    typealias EndpointRules = [any EndpointRule.Type]
    typealias AppRules = [any AppRule.Type]

    /// Did every address complete a handshake?
    static let reach: EndpointRules = [UnreachableRule.self, SkippedAddressRule.self, AwaitedCertificateRule.self]
    /// Does the chain pass ordinary validation?
    static let validity: EndpointRules = [InvalidChainRule.self]
    /// Do all users connect, and safely?
    static let verdicts: EndpointRules =
        validity + [
            LockoutRule.self, DeviceLockoutRule.self, DeviceAssumptionRule.self, IncompleteChainRule.self,
            UndecidedPathRule.self, UnexplainedUnknownRule.self, PackageHitRule.self, RevokedRule.self,
            LeakedKeyRule.self,
            WeakKeyRule.self,
        ]
    /// Is the chain likely to keep working?
    static let upkeep: EndpointRules = [
        CrossSignedRootRule.self, DisagreeingNodesRule.self, UnpinnedHostRule.self, AgeingRule.self, ChainEndRule.self,
        SameIntermediateRule.self, ManagedKeyRule.self,
    ]
    /// Do the pins suit the chain in use and the keys on file?
    static let pinsInUse: EndpointRules = [
        WeakSpareKeyRule.self, UnpinnedBackupRule.self, RefusedNextKeyRule.self, WrongHashRule.self,
        NoSparePinRule.self,
    ]
    /// Will the next renewal get through, with a key that users accept?
    static let renewal: EndpointRules = [
        PackageHitRule.self, SameIntermediateRule.self, RenewalFailureRule.self, HookBypassRule.self, HoldRule.self,
        NextKeyRule.self, AuthorityKeyRule.self, NextCertificateRule.self, RenewalWindowRule.self, DeploymentRule.self,
        SkippedFilesRule.self, NextChainRule.self, LateRenewalRule.self,
    ]
    /// Have renewals been happening?
    static let renewalRecord: EndpointRules = [BrokenPairRule.self, OverdueLineageRule.self]
    /// Is a lifetime cut, a change of CA or a staged certificate near?
    static let outlook: EndpointRules = [LifetimeCutRule.self, AuthorityChangeRule.self, StagingRule.self]
    /// Is enough known to look three years ahead?
    static let forecast: EndpointRules = [ChainEndRule.self, ManagedKeyRule.self, UnnamedRenewalRule.self]

    static let ofChains: EndpointRules = verdicts + upkeep
    static let ofServers: EndpointRules = [
        ofChains, reach, renewal, renewalRecord, outlook, pinsInUse, [NearUnnamedRenewalRule.self],
    ].joined()
        .distinct { ObjectIdentifier($0) }

    /// Could a server load the candidate, and does it cover what it must?
    static let ofCandidates: [any CandidateRule.Type] = [
        KeyMismatchRule.self, UnloadableFileRule.self, DroppedNameRule.self, OutOfDateRule.self,
    ]

    /// Could all the pins be read? Every run that reads the apps asks this.
    static let inputs: AppRules = [
        UnknownPinsRule.self, CompiledCodeRule.self, RemoteSetGapRule.self, LooseSourceRule.self, DeviceTableRule.self,
    ]
    /// Do the apps' files work as written?
    static let appFiles: AppRules = [SourceProblemRule.self, PinSetExpiryRule.self, LeakedPinRule.self]
    /// Are the releases and their remote sets current, and release builds?
    static let releaseList: AppRules = [
        HostUnpinnedRule.self, StaleSavedPinsRule.self, AdoptionRule.self, DebuggablePackageRule.self,
        RemoteSetRule.self,
    ]
    static let ofApps: AppRules = appFiles + [PinDesignRule.self, AuthorityTableRule.self] + releaseList
}

extension CheckLists.EndpointRules {
    func findings(for endpoint: JudgedEndpoint) -> [Finding] { flatMap { $0.findings(for: endpoint) }.merged }
}
