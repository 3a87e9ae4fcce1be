import Model

extension FindingCode {
    /// `pinwatch generate findings` makes docs/findings.md from these.
    package var descriptor: Descriptor {
        switch self {
        case .lockout:
            Descriptor(
                .critical, .atRisk, needs: .spareKeys,
                "a release refuses the chain because of its pins, its own trust anchors or its [declared devices](devices.md)"
            )
        case .invalidChain:
            Descriptor(
                .critical, .atRisk, needs: .network,
                "the chain is untrusted, out of date, for another host, or breaks a client's own rule")
        case .unreachable:
            Descriptor(
                .critical, .blind, needs: .network,
                "no address completed a TLS handshake. It is a warning if only some failed, or if the handshake for a second type of certificate was cut off"
            )
        case .massFailure:
            Descriptor(
                .critical, .blind, "of ten or more addresses, 90% are unreachable or have the same unknown issuer")
        case .reportSurge:
            Descriptor(
                .critical, .outage, "many devices report that they refuse your own chain")
        case .keyMismatch:
            Descriptor(
                .critical, .atRisk, needs: [.lineagesIfAny, .installFolder],
                "a private key does not match its leaf, in a candidate, an ACME client's files or the installed pair")
        case .unloadableFile:
            Descriptor(
                .critical, .atRisk, "OpenSSL would refuse a candidate's PEM file, or skip part of it")
        case .nameDropped:
            Descriptor(
                .critical, .atRisk, needs: .lineagesIfAny,
                "the new certificate lacks a name that the old one had, and that name is pinned or is served from the hook's folder"
            )
        case .renewalWillRekey:
            Descriptor(
                .critical, .atRisk, needs: [.lineages, .nextKey],
                "the next renewal brings a key that a release refuses. It is a warning while the renewal is more than 14 days away"
            )
        case .renewalWillFail:
            Descriptor(
                .critical, .atRisk, needs: .lineages,
                "the ACME client's settings contradict each other, or put the renewal after the expiry")
        case .renewalBlocked:
            Descriptor(
                .critical, .held, needs: [.lineages, .installFolder, .pins],
                "the hook or the admission webhook held a renewal back, and the served certificate will expire")
        case .configRejected:
            Descriptor(
                .critical, .atRisk, "the client would crash on this file")
        case .malformedPin:
            Descriptor(.critical, .atRisk, "the client cannot use a pin")
        case .pinsMissing:
            Descriptor(
                .critical, .blind, "a file given as an app has no pins and does not restrict the trusted roots")
        case .weakKey:
            Descriptor(
                .critical, .atRisk, needs: .spareKeys,
                "a served, candidate or backup key is RSA under 2048 bits, or an EC key whose private value is below 256. `lint` also looks at pins and bundled anchors"
            )
        case .revoked:
            Descriptor(
                .critical, .atRisk, needs: .revocations,
                "the CA's list or a stapled answer says that the leaf is [revoked](check.md#revocation)")
        case .compromisedKey:
            Descriptor(
                .critical, .atRisk,
                "a served or pinned key is in `compromised_keys`, or its CA has revoked it as leaked")
        case .pinsUnreadable:
            Descriptor(
                .warning, .blind, needs: .packageKeys, "pinwatch cannot tell from the files which pins apply")
        case .renewalUnknown:
            Descriptor(
                .warning, .blind, needs: .lineages,
                "the files are unreadable, or do not show which key the next renewal brings. Where nothing describes the renewal of a pinned leaf, it is `info` until the usual day comes near"
            )
        case .fileUnreadable:
            Descriptor(
                .warning, .blind, "the roots, a backup key or the installed pair could not be used")
        case .stateUnusable:
            Descriptor(
                .warning, .blind,
                "the state file is [locked, read-only, damaged or was deleted](alerts.md#when-the-state-file-fails)")
        case .hookFailed:
            Descriptor(
                .warning, .blind, "the hook could not read or install a renewal")
        case .reloadRefused:
            Descriptor(
                .warning, .blind, needs: .daemon,
                "the daemon could not load the new config, and still uses the old one")
        case .alertNotSent:
            Descriptor(
                .warning, .blind, "a channel or a heartbeat failed in this run")
        case .fileNotWritten:
            Descriptor(
                .warning, .blind, "the metrics file, or the copy of a centre's releases, could not be written")
        case .listenerCertificate:
            Descriptor(
                .warning, .blind, needs: .daemon,
                "the daemon's own certificate on disk cannot be used, or is about to expire")
        case .centreUnavailable:
            Descriptor(
                .warning, .blind,
                "the releases could not be fetched, and [the last good copy](machines.md#on-each-server) is being used")
        case .fleetUnavailable:
            Descriptor(
                .warning, .blind, "the machines' reports cannot be read, or there are none")
        case .machineSilent:
            Descriptor(
                .warning, .blind, "a machine's report is old, unreadable or gone")
        case .deviceLockout:
            Descriptor(
                .warning, .atRisk,
                "a [device](devices.md) that is not declared refuses the chain, or some but not all root stores of one OS version do. It is critical for a candidate if they accept the chain in use"
            )
        case .pathDependent:
            Descriptor(
                .warning, .blind, "the outcome depends on the path, or on trusting a cross-signed root")
        case .incompleteChain:
            Descriptor(.warning, .atRisk, needs: .network, "an intermediate is not served")
        case .keyNotReused:
            Descriptor(
                .warning, .notice, "the hook saw a renewal change the key")
        case .keyChanged:
            Descriptor(
                .warning, .notice, "the key differs from the last one seen")
        case .intermediateChanged:
            Descriptor(
                .warning, .notice, "the intermediate differs from the last one seen, under the same root")
        case .caChanged:
            Descriptor(
                .warning, .notice, "the root differs from the last one seen")
        case .notDeployed:
            Descriptor(
                .warning, .atRisk, needs: [.lineages, .installFolder],
                "the renewed certificate is not served. It is critical if the hook's reload failed")
        case .hookIneffective:
            Descriptor(
                .warning, .atRisk, needs: [.lineages, .installFolder],
                "the guard is gone, turned off or not the first hook, or there is an `install_to` but no hook. It is critical if a refused pair has got past it"
            )
        case .nodesDisagree:
            Descriptor(
                .warning, .atRisk,
                "a host's addresses serve different keys of one type, or the servers behind one address have different types of certificate or get different verdicts"
            )
        case .regionsDisagree:
            Descriptor(
                .warning, .atRisk, "probers in different places see different keys for one host")
        case .expiring:
            Descriptor(
                .warning, .atRisk, needs: .lineagesIfAny,
                "the certificate has less than a sixth of its lifetime left, and less than 30 days. It is critical in the last twentieth, and for at most seven days"
            )
        case .chainExpiring:
            Descriptor(
                .warning, .atRisk,
                "a CA certificate that a release or one of its devices needs, such as a cross-certificate, expires before the leaf. It is critical in its last seven days"
            )
        case .renewalOverdue:
            Descriptor(
                .warning, .atRisk, needs: .lineagesIfAny,
                "a twelfth of the lifetime has passed since the renewal was due")
        case .renewalMoved:
            Descriptor(
                .warning, .atRisk, needs: .renewalWindow,
                "the CA [wants the certificate renewed early](renewal.md#when-the-ca-wants-it-renewed)")
        case .lifetimeCut:
            Descriptor(
                .warning, .atRisk, needs: [.lineages, .nextKey, .pins],
                "the maximum certificate lifetime drops within 90 days, and this endpoint's renewal is not ready for that"
            )
        case .nextChain:
            Descriptor(
                .warning, .atRisk, needs: .lineagesIfAny,
                "a chain that the provider, the ACME client or the CA [may bring next](next-chains.md) would lock a release out. It is critical if that is sure to come within 14 days"
            )
        case .stagingRefused:
            Descriptor(
                .warning, .atRisk, needs: .staging,
                "the certificate at a `staging` address would lock a release out. It is critical in the last 14 days of the one in use"
            )
        case .stagingUnknown:
            Descriptor(
                .warning, .blind, needs: .staging,
                "a `staging` address gave no chain, or a verdict on its chain is unknown")
        case .caTableOld:
            Descriptor(.info, .notice, "the table of public CAs is over a year old")
        case .caChangeAhead:
            Descriptor(
                .warning, .atRisk, "a change at the CA within 90 days would lock a release out")
        case .noBackupPin:
            Descriptor(
                .warning, .atRisk, "a release has only one usable pin, or pins only keys in the current chain")
        case .pinSetExpiring:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets,
                "the pins stop being enforced within 60 days, or a remote set expires within 14")
        case .pinSetExpired:
            Descriptor(.warning, .atRisk, "the pins are no longer enforced")
        case .wrongHash:
            Descriptor(
                .warning, .atRisk,
                "a pin is a certificate's fingerprint, the hash of the key without its SubjectPublicKeyInfo wrapper, or the hash of empty input"
            )
        case .intermediatePin:
            Descriptor(
                .warning, .atRisk,
                "every pin is a known intermediate or a root that leaves within a year, or a release survives the next renewal only under the same public intermediate"
            )
        case .managedKey:
            Descriptor(
                .warning, .atRisk,
                "the pins depend on a key that a CDN replaces without notice. It is `info` where only DNS suggests a CDN"
            )
        case .pinningBypassed:
            Descriptor(
                .warning, .atRisk,
                "`overridePins`, report-only mode, debug settings or an App Transport Security exception disable the pins, or no manifest names their file"
            )
        case .neverMatches:
            Descriptor(
                .warning, .atRisk, "no host can match a pattern, or the client ignores the element")
        case .unwatchedPattern:
            Descriptor(
                .warning, .blind,
                "no watched host matches a pattern, so nobody checked it. It is `info` if the bare domain is watched and no subdomain is"
            )
        case .pinsDisagree:
            Descriptor(
                .warning, .atRisk,
                "two TLS clients in one release have no pin in common for a host. `lint` also compares apps")
        case .dummyPin:
            Descriptor(
                .warning, .atRisk, "`lint` found a placeholder or a tutorial's pin")
        case .leafAndCAPins:
            Descriptor(
                .warning, .atRisk, "Apple's leaf and CA lists are both set, so both must match")
        case .certificatePin:
            Descriptor(
                .warning, .atRisk, "a whole certificate is pinned, and any renewal replaces it")
        case .keyTypeLimit:
            Descriptor(
                .warning, .atRisk, "the pinning code hashes only some types of key")
        case .backupNotPinned:
            Descriptor(
                .warning, .atRisk, needs: [.pins, .spareKeys], "no release pins a key in `backup_keys`")
        case .pinnedLifeline:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets, "a report, update or status endpoint is pinned")
        case .pinsStale:
            Descriptor(
                .warning, .atRisk, needs: .pins,
                "a saved config is over 30 days old, or a file's pins differ from its `stands_for` entry")
        case .sharesStale:
            Descriptor(
                .warning, .atRisk, "the figures in the `adoption` or `devices` file are over 30 days old")
        case .hostUnpinned:
            Descriptor(
                .warning, .atRisk, "a new build enforces no pin for a host that the one before it pinned")
        case .pinDropped:
            Descriptor(
                .warning, .atRisk, "a new build drops a pin, and the release gate has no chain to judge it on")
        case .foreignReports:
            Descriptor(
                .warning, .notice, "many devices report a chain that is not yours")
        case .pinsetRefused:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets, "the remote pin set has a bad signature, or has expired")
        case .pinsetRollback:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets, "the remote pin set's version went down")
        case .killSwitch:
            Descriptor(
                .warning, .notice, needs: .remoteSets, "the remote pin set turns pinning off")
        case .ctWouldLockOut:
            Descriptor(
                .warning, .atRisk, "a logged certificate, not yet served, has a key that a release refuses")
        case .ctUnknownKey:
            Descriptor(
                .warning, .notice, "a logged certificate has an unknown key that your CA pin would accept")
        case .ctUnavailable:
            Descriptor(
                .warning, .blind, "a Certificate Transparency source is down or is limiting requests")
        case .monitorBehind:
            Descriptor(
                .warning, .blind, needs: .daemon, "the daemon is not keeping up with its interval")
        case .testAlert: Descriptor(.warning, .notice, "you ran `alerts test`")
        case .lockoutAccepted:
            Descriptor(.info, .notice, "a refused release is retired, or within `tolerate`")
        case .renewed: Descriptor(.info, .notice, "the host has a new certificate for the same key")
        case .addressSkipped:
            Descriptor(
                .info, .notice, "this machine has no route for an address family")
        case .addressMissing:
            Descriptor(
                .info, .atRisk,
                "an address with an open problem has left DNS and does not answer. It is a warning if the problem is an outage"
            )
        case .filesSkipped:
            Descriptor(
                .info, .notice,
                "a crontab, a hook, a lineage that the config does not name, or another file that may affect a renewal could not be read"
            )
        case .codeNotRead:
            Descriptor(
                .info, .notice, "a package's compiled code was only [searched](sources.md#packages), or is encrypted")
        case .deviceAssumed:
            Descriptor(
                .info, .notice,
                "a verdict on a device depends on an [unconfirmed rule or store](devices.md#what-differs-by-version)")
        case .ariUnavailable:
            Descriptor(
                .info, .notice, "the CA could not be asked for its renewal window")
        case .crlUnavailable:
            Descriptor(
                .info, .notice, "the CA's revocation list could not be fetched or verified")
        case .sharesRead:
            Descriptor(
                .info, .notice, "`lint` says which columns and which day of `adoption` or `devices` it read")
        case .notProbed:
            Descriptor(
                .info, .notice, "the daemon has not probed the endpoint yet, or is stateless. The status is not `ok`")
        case .noLineage:
            Descriptor(
                .info, .blind, "`renewal` found no certificate for a pinned host")
        case .notInstalled:
            Descriptor(
                .info, .notice, "the hook's folder is still empty")
        case .storedPinSet:
            Descriptor(
                .info, .notice, "an offline command took a remote pin set from the state file")
        case .notPinned:
            Descriptor(
                .info, .atRisk,
                "a release has no pin for a watched host. It is a warning if the release pins a very similar name")
        case .noOwner: Descriptor(.info, .notice, "`lint` found a pinned endpoint with no `owner`")
        }
    }
}
