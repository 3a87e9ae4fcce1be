import Model
import Verdicts

/// A rule runs whenever one of its questions is asked.
protocol Rule: SendableMetatype {
    static var questions: Questions { get }
}

/// About one endpoint: what it serves or would serve, and its files.
protocol EndpointRule: Rule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding]
}

/// About a candidate as a whole.
protocol CandidateRule: Rule {
    static func findings(for candidate: JudgedCandidate) -> [Finding]
}

/// About the apps, the config or pinwatch itself.
protocol FleetRule: Rule {
    static func findings(in run: Run) -> [Finding]
}

/// Every rule. A new one is a file and a line here.
enum Catalogue {
    static let endpointRules: [any EndpointRule.Type] = [
        LockoutRule.self,
        InvalidChainRule.self,
        DeviceLockoutRule.self,
        DeviceAssumptionRule.self,
        IncompleteChainRule.self,
        UnreachableRule.self,
        SkippedAddressRule.self,
        AwaitedCertificateRule.self,
        UndecidedPathRule.self,
        UntoleratedUnknownRule.self,
        PackageHitRule.self,
        CrossSignedRootRule.self,
        DisagreeingNodesRule.self,
        LeakedKeyRule.self,
        WeakKeyRule.self,
        UnpinnedHostRule.self,
        AgeingRule.self,
        ChainEndRule.self,
        SameIntermediateRule.self,
        ManagedKeyRule.self,
        RenewalFailureRule.self,
        HookBypassRule.self,
        NextKeyRule.self,
        AuthorityKeyRule.self,
        NextCertificateRule.self,
        RenewalWindowRule.self,
        BrokenPairRule.self,
        DeploymentRule.self,
        OverdueLineageRule.self,
        SkippedFilesRule.self,
        UnnamedRenewalRule.self,
        LifetimeCutRule.self,
        AuthorityChangeRule.self,
        WeakSpareKeyRule.self,
        UnpinnedBackupRule.self,
        RefusedNextKeyRule.self,
        WrongHashRule.self,
        NoSparePinRule.self,
        NoOwnerRule.self,
        LoggedCertificateRule.self,
    ]

    static let candidateRules: [any CandidateRule.Type] = [
        KeyMismatchRule.self,
        UnloadableFileRule.self,
        DroppedNameRule.self,
        OutOfDateRule.self,
        RenewalChangeRule.self,
    ]

    static let fleetRules: [any FleetRule.Type] = [
        InputGapRule.self,
        OpenProblemRule.self,
        UnknownPinsRule.self,
        CompiledCodeRule.self,
        HostUnpinnedRule.self,
        DroppedPinRule.self,
        DroppedKeyRule.self,
        RemoteSetGapRule.self,
        SourceProblemRule.self,
        LooseSourceRule.self,
        PinSetExpiryRule.self,
        LeakedPinRule.self,
        PinDesignRule.self,
        StaleSavedPinsRule.self,
        AdoptionRule.self,
        DeviceTableRule.self,
        DebuggablePackageRule.self,
        RemoteSetRule.self,
        UnwatchedPatternRule.self,
        AppsDisagreeRule.self,
        GuessablePinRule.self,
        ReferenceSourceRule.self,
        RequestedKeyRule.self,
        ReplacedAuthorityRule.self,
        DeniedWriteRule.self,
        MachineProblemRule.self,
        SilentMachineRule.self,
        DisagreeingRegionsRule.self,
        NoLineageRule.self,
        UnjudgedLineageRule.self,
        FeedGapRule.self,
        FailureReportRule.self,
        MassFailureRule.self,
        MonitorGapRule.self,
    ]

    static func findings(for endpoint: JudgedEndpoint, asking questions: Questions) -> [Finding] {
        var findings: [Finding] = []
        for rule in endpointRules where !rule.questions.isDisjoint(with: questions) {
            findings += rule.findings(for: endpoint)
        }
        return findings.merged
    }

    static func findings(for candidate: JudgedCandidate, asking questions: Questions) -> [Finding] {
        candidateRules.filter { !$0.questions.isDisjoint(with: questions) }.flatMap { $0.findings(for: candidate) }
    }

    static func findings(in run: Run, asking questions: Questions) -> [Finding] {
        fleetRules.filter { !$0.questions.isDisjoint(with: questions) }.flatMap { $0.findings(in: run) }.merged
    }
}
