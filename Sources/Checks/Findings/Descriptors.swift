import Model

extension FindingCode {
    /// `pinwatch generate findings` makes docs/findings.md from these.
    package var descriptor: Descriptor {
        switch self {
        case .lockout:
            Descriptor(
                .critical, .atRisk, needs: .spareKeys,
                "a release refuses the chain because of its pins, its own trust anchors or its [declared devices](devices.md)",
                fix:
                    "serve the old key or the backup key, as in [the runbook](runbook.md). For a device, the fix names the chain or setting to use"
            )
        case .invalidChain:
            Descriptor(
                .critical, .atRisk, needs: .network,
                "the chain is untrusted, out of date, for another host, or breaks a client's own rule",
                fix: "the message names the cause; renew with the same key")
        case .unreachable:
            Descriptor(
                .critical, .blind, needs: .network,
                "no address completed a TLS handshake. It is a warning if only some failed, or if the handshake for a second type of certificate was cut off",
                fix: "check the server and this machine's route to it. For the second handshake, set `serves`")
        case .massFailure:
            Descriptor(
                .critical, .blind, "of ten or more addresses, 90% are unreachable or have the same unknown issuer",
                fix: "try a host from another network, to tell an outage from a fault in the monitor's network")
        case .reportSurge:
            Descriptor(
                .critical, .outage, "many devices report that they refuse your own chain",
                fix: "compare with `check`; put the old key back")
        case .keyMismatch:
            Descriptor(
                .critical, .atRisk, needs: [.lineagesIfAny, .installFolder],
                "a private key does not match its leaf, in a candidate, an ACME client's files or the installed pair",
                fix: "deploy the pair that belongs together")
        case .unloadableFile:
            Descriptor(
                .critical, .atRisk, "OpenSSL would refuse a candidate's PEM file, or skip part of it",
                fix: "save it as plain PEM")
        case .nameDropped:
            Descriptor(
                .critical, .atRisk, needs: .lineagesIfAny,
                "the new certificate lacks a name that the old one had, and that name is pinned or is served from the hook's folder",
                fix: "order the certificate again with that name")
        case .renewalWillRekey:
            Descriptor(
                .critical, .atRisk, needs: [.lineages, .nextKey],
                "the next renewal brings a key that a release refuses. It is a warning while the renewal is more than 14 days away",
                fix: "run the command in the fix")
        case .renewalWillFail:
            Descriptor(
                .critical, .atRisk, needs: .lineages,
                "the ACME client's settings contradict each other, or put the renewal after the expiry",
                fix: "correct the line that is named")
        case .renewalBlocked:
            Descriptor(
                .critical, .held, needs: [.lineages, .installFolder, .pins],
                "the hook or the admission webhook held a renewal back, and the served certificate will expire",
                fix:
                    "see [the runbook](runbook.md#if-the-alert-says-held), or [in Kubernetes](kubernetes.md#after-a-denial)"
            )
        case .configRejected:
            Descriptor(
                .critical, .atRisk, "the client would crash on this file", fix: "correct the file and build again")
        case .malformedPin:
            Descriptor(.critical, .atRisk, "the client cannot use a pin", fix: "rewrite it as the message says")
        case .pinsMissing:
            Descriptor(
                .critical, .blind, "a file given as an app has no pins and does not restrict the trusted roots",
                fix: "name the right file, or restore the pins")
        case .weakKey:
            Descriptor(
                .critical, .atRisk, needs: .spareKeys,
                "a served, candidate or backup key is RSA under 2048 bits, or an EC key whose private value is below 256. `lint` also looks at pins and bundled anchors",
                fix: "replace the key, and drop its pin")
        case .revoked:
            Descriptor(
                .critical, .atRisk, needs: .revocations,
                "the CA's list or a stapled answer says that the leaf is [revoked](check.md#revocation)",
                fix: "get a new certificate for the same key, unless that has leaked")
        case .compromisedKey:
            Descriptor(
                .critical, .atRisk,
                "a served or pinned key is in `compromised_keys`, or its CA has revoked it as leaked",
                fix: "move to a backup key; ship a release without the pin")
        case .pinsUnreadable:
            Descriptor(
                .warning, .blind, needs: .packageKeys, "pinwatch cannot tell from the files which pins apply",
                fix:
                    "give it the built file and the files that it refers to, or [describe the pins](sources.md#closing-a-gap)"
            )
        case .renewalUnknown:
            Descriptor(
                .warning, .blind, needs: .lineages,
                "the files are unreadable, or do not show which key the next renewal brings. Where nothing describes the renewal of a pinned leaf, it is `info` until the usual day comes near",
                fix: "fix the files, or set key reuse explicitly")
        case .fileUnreadable:
            Descriptor(
                .warning, .blind, "the roots, a backup key or the installed pair could not be used",
                fix: "correct the file, its path or its permissions")
        case .stateUnusable:
            Descriptor(
                .warning, .blind,
                "the state file is [locked, read-only, damaged or was deleted](alerts.md#when-the-state-file-fails)",
                fix: "stop the process that locks it, or fix its permissions or the disk")
        case .hookFailed:
            Descriptor(
                .warning, .blind, "the hook could not read or install a renewal",
                fix: "fix the cause, and run `pinwatch hook HOST`")
        case .reloadRefused:
            Descriptor(
                .warning, .blind, needs: .daemon,
                "the daemon could not load the new config, and still uses the old one",
                fix: "correct the config, and send SIGHUP")
        case .alertNotSent:
            Descriptor(
                .warning, .blind, "a channel or a heartbeat failed in this run", fix: "try it with `alerts test`")
        case .fileNotWritten:
            Descriptor(
                .warning, .blind, "the metrics file, or the copy of a centre's releases, could not be written",
                fix: "let pinwatch write to that folder")
        case .listenerCertificate:
            Descriptor(
                .warning, .blind, needs: .daemon,
                "the daemon's own certificate on disk cannot be used, or is about to expire",
                fix: "put a valid pair in place")
        case .centreUnavailable:
            Descriptor(
                .warning, .blind,
                "the releases could not be fetched, and [the last good copy](machines.md#on-each-server) is being used",
                fix: "check the centre, the network and the token")
        case .fleetUnavailable:
            Descriptor(
                .warning, .blind, "the machines' reports cannot be read, or there are none",
                fix: "correct `fleet`, or set `metrics_file` on the servers")
        case .machineSilent:
            Descriptor(
                .warning, .blind, "a machine's report is old, unreadable or gone",
                fix: "fix its timer or its node_exporter, or list it under `fleet.retired`")
        case .deviceLockout:
            Descriptor(
                .warning, .atRisk,
                "a [device](devices.md) that is not declared refuses the chain, or some but not all root stores of one OS version do. It is critical for a candidate if they accept the chain in use",
                fix: "serve the chain that the fix names, or declare the app's `devices`")
        case .pathDependent:
            Descriptor(
                .warning, .blind, "the outcome depends on the path, or on trusting a cross-signed root",
                fix: "pin a key that lies on every path")
        case .incompleteChain:
            Descriptor(.warning, .atRisk, needs: .network, "an intermediate is not served", fix: "serve the full chain")
        case .keyNotReused:
            Descriptor(
                .warning, .notice, "the hook saw a renewal change the key",
                fix: "turn on key reuse, unless it was meant")
        case .keyChanged:
            Descriptor(
                .warning, .notice, "the key differs from the last one seen", fix: "`pinwatch ack ID` if it was meant")
        case .intermediateChanged:
            Descriptor(
                .warning, .notice, "the intermediate differs from the last one seen, under the same root",
                fix: "`pinwatch ack ID` if it was meant")
        case .caChanged:
            Descriptor(
                .warning, .notice, "the root differs from the last one seen", fix: "`pinwatch ack ID` if it was meant")
        case .notDeployed:
            Descriptor(
                .warning, .atRisk, needs: [.lineages, .installFolder],
                "the renewed certificate is not served. It is critical if the hook's reload failed",
                fix: "reload the server, unless the fix says not to")
        case .hookIneffective:
            Descriptor(
                .warning, .atRisk, needs: [.lineages, .installFolder],
                "the guard is gone, turned off or not the first hook, or there is an `install_to` but no hook. It is critical if a refused pair has got past it",
                fix: "`pinwatch guard HOST --apply`")
        case .nodesDisagree:
            Descriptor(
                .warning, .atRisk,
                "a host's addresses serve different keys of one type, or the servers behind one address have different types of certificate or get different verdicts",
                fix: "deploy one certificate to all")
        case .regionsDisagree:
            Descriptor(
                .warning, .atRisk, "probers in different places see different keys for one host",
                fix: "deploy one key everywhere, or waive it")
        case .expiring:
            Descriptor(
                .warning, .atRisk, needs: .lineagesIfAny,
                "the certificate has less than a sixth of its lifetime left, and less than 30 days. It is critical in the last twentieth, and for at most seven days",
                fix: "renew with a pinned key")
        case .chainExpiring:
            Descriptor(
                .warning, .atRisk,
                "a CA certificate that a release or one of its devices needs, such as a cross-certificate, expires before the leaf. It is critical in its last seven days",
                fix: "serve another chain before that day")
        case .renewalOverdue:
            Descriptor(
                .warning, .atRisk, needs: .lineagesIfAny,
                "a twelfth of the lifetime has passed since the renewal was due", fix: "read the ACME client's log")
        case .renewalMoved:
            Descriptor(
                .warning, .atRisk, needs: .renewalWindow,
                "the CA [wants the certificate renewed early](renewal.md#when-the-ca-wants-it-renewed)",
                fix: "renew in that window, with a pinned key")
        case .lifetimeCut:
            Descriptor(
                .warning, .atRisk, needs: [.lineages, .nextKey, .pins],
                "the maximum certificate lifetime drops within 90 days, and this endpoint's renewal is not ready for that",
                fix: "renew automatically, after a fraction of the lifetime, with the same key")
        case .nextChain:
            Descriptor(
                .warning, .atRisk, needs: .lineagesIfAny,
                "a chain that the provider, the ACME client or the CA [may bring next](next-chains.md) would lock a release out. It is critical if that is sure to come within 14 days",
                fix: "ship the pins that `pin --recommend` prints, or correct the setting that is named")
        case .stagingRefused:
            Descriptor(
                .warning, .atRisk, needs: .staging,
                "the certificate at a `staging` address would lock a release out. It is critical in the last 14 days of the one in use",
                fix: "do not approve it, and have it replaced")
        case .stagingUnknown:
            Descriptor(
                .warning, .blind, needs: .staging,
                "a `staging` address gave no chain, or a verdict on its chain is unknown",
                fix: "correct `staging`, or close the gap")
        case .caTableOld:
            Descriptor(.info, .notice, "the table of public CAs is over a year old", fix: "upgrade pinwatch")
        case .caChangeAhead:
            Descriptor(
                .warning, .atRisk, "a change at the CA within 90 days would lock a release out",
                fix: "ship pins for the coming roots, or for keys of your own")
        case .noBackupPin:
            Descriptor(
                .warning, .atRisk, "a release has only one usable pin, or pins only keys in the current chain",
                fix: "pin a key that is kept offline")
        case .pinSetExpiring:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets,
                "the pins stop being enforced within 60 days, or a remote set expires within 14",
                fix: "ship a later expiry date")
        case .pinSetExpired:
            Descriptor(.warning, .atRisk, "the pins are no longer enforced", fix: "ship a later expiry date")
        case .wrongHash:
            Descriptor(
                .warning, .atRisk,
                "a pin is a certificate's fingerprint, the hash of the key without its SubjectPublicKeyInfo wrapper, or the hash of empty input",
                fix: "use the pin that the fix gives")
        case .intermediatePin:
            Descriptor(
                .warning, .atRisk,
                "every pin is a known intermediate or a root that leaves within a year, or a release survives the next renewal only under the same public intermediate",
                fix: "pin roots, or keys of your own")
        case .managedKey:
            Descriptor(
                .warning, .atRisk,
                "the pins depend on a key that a CDN replaces without notice. It is `info` where only DNS suggests a CDN",
                fix: "upload your own certificate, or pin the provider's roots")
        case .pinningBypassed:
            Descriptor(
                .warning, .atRisk,
                "`overridePins`, report-only mode, debug settings or an App Transport Security exception disable the pins, or no manifest names their file",
                fix: "remove the setting from release builds, or name the file")
        case .neverMatches:
            Descriptor(
                .warning, .atRisk, "no host can match a pattern, or the client ignores the element",
                fix: "correct it as the message says")
        case .unwatchedPattern:
            Descriptor(
                .warning, .blind,
                "no watched host matches a pattern, so nobody checked it. It is `info` if the bare domain is watched and no subdomain is",
                fix: "list its hosts under `endpoints`")
        case .pinsDisagree:
            Descriptor(
                .warning, .atRisk,
                "two TLS clients in one release have no pin in common for a host. `lint` also compares apps",
                fix: "keep one list")
        case .dummyPin:
            Descriptor(
                .warning, .atRisk, "`lint` found a placeholder or a tutorial's pin", fix: "pin a real backup key")
        case .leafAndCAPins:
            Descriptor(
                .warning, .atRisk, "Apple's leaf and CA lists are both set, so both must match", fix: "keep one list")
        case .certificatePin:
            Descriptor(
                .warning, .atRisk, "a whole certificate is pinned, and any renewal replaces it", fix: "pin the key")
        case .keyTypeLimit:
            Descriptor(
                .warning, .atRisk, "the pinning code hashes only some types of key",
                fix: "hash the whole SubjectPublicKeyInfo")
        case .backupNotPinned:
            Descriptor(
                .warning, .atRisk, needs: [.pins, .spareKeys], "no release pins a key in `backup_keys`",
                fix: "add its pin")
        case .pinnedLifeline:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets, "a report, update or status endpoint is pinned",
                fix: "move it to an unpinned domain")
        case .pinsStale:
            Descriptor(
                .warning, .atRisk, needs: .pins,
                "a saved config is over 30 days old, or a file's pins differ from its `stands_for` entry",
                fix: "save it again, or correct the entry")
        case .sharesStale:
            Descriptor(
                .warning, .atRisk, "the figures in the `adoption` or `devices` file are over 30 days old",
                fix: "export it again")
        case .hostUnpinned:
            Descriptor(
                .warning, .atRisk, "a new build enforces no pin for a host that the one before it pinned",
                fix: "put the pins back, or waive it")
        case .pinDropped:
            Descriptor(
                .warning, .atRisk, "a new build drops a pin, and the release gate has no chain to judge it on",
                fix: "give `--chain`, or put the pin back")
        case .foreignReports:
            Descriptor(
                .warning, .notice, "many devices report a chain that is not yours", fix: "find out whose CA it is")
        case .pinsetRefused:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets, "the remote pin set has a bad signature, or has expired",
                fix: "sign a new version")
        case .pinsetRollback:
            Descriptor(
                .warning, .atRisk, needs: .remoteSets, "the remote pin set's version went down",
                fix: "publish a higher one")
        case .killSwitch:
            Descriptor(
                .warning, .notice, needs: .remoteSets, "the remote pin set turns pinning off",
                fix: "sign a set with pins when you can")
        case .ctWouldLockOut:
            Descriptor(
                .warning, .atRisk, "a logged certificate, not yet served, has a key that a release refuses",
                fix: "stop it from being deployed, then `ack`")
        case .ctUnknownKey:
            Descriptor(
                .warning, .notice, "a logged certificate has an unknown key that your CA pin would accept",
                fix: "have it revoked unless it is yours, then `ack`")
        case .ctUnavailable:
            Descriptor(
                .warning, .blind, "a Certificate Transparency source is down or is limiting requests",
                fix: "nothing, unless it lasts")
        case .monitorBehind:
            Descriptor(
                .warning, .blind, needs: .daemon, "the daemon is not keeping up with its interval",
                fix: "lengthen `interval`, or give it more resources")
        case .testAlert: Descriptor(.warning, .notice, "you ran `alerts test`", fix: "nothing")
        case .lockoutAccepted:
            Descriptor(.info, .notice, "a refused release is retired, or within `tolerate`", fix: "nothing")
        case .renewed: Descriptor(.info, .notice, "the host has a new certificate for the same key", fix: "nothing")
        case .addressSkipped:
            Descriptor(
                .info, .notice, "this machine has no route for an address family",
                fix: "also run from a machine that has one")
        case .addressMissing:
            Descriptor(
                .info, .atRisk,
                "an address with an open problem has left DNS and does not answer. It is a warning if the problem is an outage",
                fix: "wait for it to end, or `ack` it if the node has left for good")
        case .filesSkipped:
            Descriptor(
                .info, .notice,
                "a crontab, a hook, a lineage that the config does not name, or another file that may affect a renewal could not be read",
                fix: "run as root")
        case .codeNotRead:
            Descriptor(
                .info, .notice, "a package's compiled code was only [searched](sources.md#packages), or is encrypted",
                fix: "add the source tree if the app pins in code")
        case .deviceAssumed:
            Descriptor(
                .info, .notice,
                "a verdict on a device depends on an [unconfirmed rule or store](devices.md#what-differs-by-version)",
                fix: "nothing; to be sure, try such a device")
        case .ariUnavailable:
            Descriptor(
                .info, .notice, "the CA could not be asked for its renewal window",
                fix: "nothing, or set `acme_directory: none`")
        case .crlUnavailable:
            Descriptor(
                .info, .notice, "the CA's revocation list could not be fetched or verified",
                fix: "nothing, or let this machine reach it")
        case .sharesRead:
            Descriptor(
                .info, .notice, "`lint` says which columns and which day of `adoption` or `devices` it read",
                fix: "name other columns if those are wrong")
        case .notProbed:
            Descriptor(
                .info, .notice, "the daemon has not probed the endpoint yet, or is stateless. The status is not `ok`",
                fix: "wait, or ask `/probe`")
        case .noLineage:
            Descriptor(
                .info, .blind, "`renewal` found no certificate for a pinned host",
                fix: "run it on the machine that renews that host")
        case .notInstalled:
            Descriptor(
                .info, .notice, "the hook's folder is still empty", fix: "[fill it once](renewal.md#install-folders)")
        case .storedPinSet:
            Descriptor(
                .info, .notice, "an offline command took a remote pin set from the state file",
                fix: "run `check` first, if a newer set has been published")
        case .notPinned:
            Descriptor(
                .info, .atRisk,
                "a release has no pin for a watched host. It is a warning if the release pins a very similar name",
                fix: "correct the name, if it is a typo")
        case .noOwner: Descriptor(.info, .notice, "`lint` found a pinned endpoint with no `owner`", fix: "name one")
        }
    }
}
