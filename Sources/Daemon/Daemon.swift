import Checks
import Config
import Deploy
import Field
import Loading
import Model
import Monitor
import Support
import Surveying
import System
import Verdicts

package struct DaemonOptions: Sendable {
    package var listen: HostPort?
    package var mayListenWithoutToken: Bool = false
    /// Probe only when `/probe` is asked, as one of many replicas behind Prometheus.
    package var isStateless: Bool = false

    package init() {}
}

/// The daemon's life: start-up, the loop that drives everything, reloads and a clean stop.
package struct Daemon {
    private enum Chore { case watchdog, files, certificates, monitor, catalog, heartbeat, followUp }

    private static let tick: Double = 0.25
    /// Longer than the wait for an ACME client's lock, so that two runs do not overlap.
    private static let followUpPeriod: Double = 900
    private static let defaultAddress: String = "127.0.0.1:7469"

    private let options: DaemonOptions
    private let log: Log
    private let manager: ServiceManager
    private let store: SnapshotStore
    /// Held for as long as the daemon runs.
    private let stateLock: FileLock?
    private let dispatcher: AlertDispatcher
    private let admissions: AdmissionListener
    /// The dashboard's comes first.
    private var listeners: [Listener]
    private let feedPoller: FeedPoller = FeedPoller()
    private var loaded: LoadedConfig
    private var remote: RemoteSets
    private var notifier: Notifier
    private var watcher: Watcher
    private var nextTimes: [Chore: Double] = [:]

    package init(_ given: LoadedConfig, _ options: DaemonOptions) async throws {
        Signals.catchAll()
        Tuning.shareOneHeap()
        let loaded = options.isStateless ? given : await given.listingCluster()
        guard !loaded.catalog.releases.isEmpty || loaded.config.machines != nil else {
            throw Failure.usage("there is nothing to watch: give --config FILE")
        }
        guard let address = options.listen ?? loaded.config.daemon.listen ?? HostPort(listening: Daemon.defaultAddress)
        else {
            throw Failure.usage("there is no address to listen on")
        }
        let environment = loaded.options.environment
        self.loaded = loaded
        self.options = options
        log = Log(environment: environment)
        manager = ServiceManager(environment: environment)
        remote = await RemoteSets.fetch(for: loaded)
        let admitted = try Daemon.admit(loaded, remote: remote, address: address, options: options)
        notifier = admitted.notifier
        let snapshot = DaemonSnapshot(
            loaded: loaded, catalog: remote.catalog(of: loaded), observer: try Observer(loaded, asksAuthorities: true),
            tokens: admitted.tokens)
        let state = FallbackStore(path: options.isStateless ? nil : loaded.state.path)
        stateLock = try state.path.map { try Daemon.claim($0, for: loaded) }
        try state.requireKnownFormat()
        store = SnapshotStore(snapshot, state: state, isStateless: options.isStateless)
        dispatcher = AlertDispatcher(store: store.state, log: log)
        watcher = Watcher(
            loaded: loaded, catalog: snapshot.catalog,
            endpoints: options.isStateless ? [] : loaded.endpoints(for: [], in: snapshot.catalog),
            observer: snapshot.observer, queues: notifier.queues,
            admission: try store.admission(for: loaded, catalog: snapshot.catalog), store: store, log: log)
        admissions = AdmissionListener(store: store, log: log)
        let routes = Routes(store: store, isOpenByFlag: options.mayListenWithoutToken)
        listeners = [
            try Listener(
                address, HTTPServer.Settings(bodyLimit: Limits.actionBytes), tls: loaded.config.daemon.tls,
                handler: routes.respond)
        ]
        if let reports = loaded.config.reports {
            let settings = HTTPServer.Settings(mayBlock: false, bodyLimit: FailureReport.mostBytes)
            listeners.append(try Listener(reports.listen, settings, handler: ReportListener(store: store).respond))
        }
        if let admission = loaded.config.daemon.admission {
            listeners.append(
                try Listener(
                    admission.listen, AdmissionListener.settings, tls: admission.tls, handler: admissions.respond))
            log("the admission webhook is at \(listeners[listeners.count - 1].url)/admit")
            if notifier.queues.isEmpty { log("no alert is sent from here, so nobody will hear of a denied renewal") }
        }
    }

    package var address: HostPort { listeners[0].address }

    /// Runs until SIGTERM or SIGINT.
    package mutating func run() async {
        log("watching \(counted(store.now.statuses.count, "endpoint")); the dashboard is at \(listeners[0].url)/")
        logErrors()
        manager.notify("READY=1")
        while !Signals.wantsStop {
            if Signals.takeReload() { await reloadConfig() }
            await step()
            await rest(seconds: min(Daemon.tick, max(0.01, (manager.watchdogPeriod ?? 1) / 2)))
        }
        manager.notify("STOPPING=1")
        await watcher.retire()
        // A message that is on its way gets two seconds to arrive. Any other stays in the outbox.
        let deadline = steadySeconds() + 2
        while await !dispatcher.isIdle || !admissions.isIdle, steadySeconds() < deadline { await rest(seconds: 0.05) }
        log("stopped")
    }

    private mutating func step() async {
        let interval = loaded.config.daemon.interval
        store.snapshot.withLock { $0.lastTick = steadySeconds() }
        if let period = manager.watchdogPeriod, isDue(.watchdog, every: period / 2) { manager.notify("WATCHDOG=1") }
        if isDue(.certificates, every: 0.5) { noticeCertificates() }
        if await feedPoller.takeCentreChange() { await rereadFiles() }
        if isDue(.files, every: 0.5), await watcher.noticeFiles() { await rereadFiles() }
        if let fetched = await feedPoller.takeRemoteSets(), fetched != remote { await rereadFiles() }
        await feedPoller.startDueJobs(for: loaded, watcher: watcher, store: store)
        await watcher.startDueProbes()
        if isDue(.catalog, every: max(30, interval)) { Task { [watcher] in await watcher.reviewCatalog() } }
        if isDue(.monitor, every: min(5, interval)) { Task { [watcher] in await watcher.reviewMonitor() } }
        if !options.isStateless, isDue(.followUp, every: Daemon.followUpPeriod) {
            Task { [log, flags = loaded.options] in
                let (done, errors) = await ManualHook.followUp(options: flags, say: { log($0) })
                for line in done + errors { log(line) }
            }
        }
        await dispatcher.dispatch(notifier.senders, refreshEvery: min(60, interval))
        if steadySeconds() >= nextTimes[.heartbeat, default: 0], await watcher.isKeepingUp,
            isDue(.heartbeat, every: interval)
        {
            Task { [notifier, log] in for problem in await notifier.beat() { log(problem) } }
        }
    }

    private mutating func noticeCertificates() {
        for index in listeners.indices where listeners[index].noticeCertificate() {
            log("took up a new certificate for \(listeners[index].address)")
        }
        let gaps = listeners.compactMap(\.gap)
        store.snapshot.withLock { $0.listenerGaps = gaps }
    }

    private mutating func isDue(_ chore: Chore, every period: Double) -> Bool {
        guard case let now = steadySeconds(), now >= nextTimes[chore, default: 0] else { return false }
        nextTimes[chore] = now + period
        return true
    }

    /// Whatever goes wrong, the old config keeps running. The address and the state file change only at a restart.
    private mutating func reloadConfig() async {
        manager.notify("RELOADING=1", "MONOTONIC_USEC=\(Int(steadySeconds() * 1e6))")
        do {
            var flags = loaded.options
            for complaint in flags.readEnvironmentBesideConfig() { log(complaint) }
            let new = try await offPool { [flags] in Result { try LoadedConfig(flags) } }.get()
            let fetched = await RemoteSets.fetch(for: new)
            let admitted = try Daemon.admit(new, remote: fetched, address: address, options: options)
            let (before, after) = (loaded.config.daemon, new.config.daemon)
            if new.state.path != loaded.state.path || new.config.reports?.listen != loaded.config.reports?.listen
                || (before.listen, before.tls, before.admission) != (after.listen, after.tls, after.admission)
            {
                log("a new `state`, `listen`, `tls`, `admission` or `reports` listener takes a restart")
            }
            try await watch(new, remote: fetched, notifier: admitted.notifier)
            store.snapshot.withLock { snapshot in
                snapshot.tokens = admitted.tokens
                snapshot.configRefusal = nil
            }
            await feedPoller.forgetSchedule()
            log("reloaded the config")
            logErrors()
            manager.notify("READY=1", "STATUS=")
        } catch {
            await refuse(error, noting: \.configRefusal)
        }
    }

    /// A file that has broken is a gap of the new catalog, so that the other files are never judged in an old form.
    private mutating func rereadFiles() async {
        let new = await offPool { [loaded] in loaded.withFilesReread() }
        do {
            try await watch(new, remote: await RemoteSets.fetch(for: new), notifier: notifier)
            log("read the apps' pins again, since some changed")
            logErrors()
        } catch {
            await refuse(error, noting: \.rereadRefusal)
        }
    }

    private mutating func watch(_ given: LoadedConfig, remote fetched: RemoteSets, notifier channels: Notifier)
        async throws
    {
        let new = options.isStateless ? given : await given.listingCluster()
        let observer = try Observer(new, asksAuthorities: true)
        let catalog = fetched.catalog(of: new)

        let admission = try store.admission(for: new, catalog: catalog)
        await watcher.retire()
        loaded = new
        remote = fetched
        notifier = channels
        nextTimes = nextTimes.filter { $0.key == .followUp }
        watcher = Watcher(
            loaded: new, catalog: catalog, endpoints: options.isStateless ? [] : new.endpoints(for: [], in: catalog),
            observer: observer,
            queues: channels.queues, admission: admission, store: store, log: log)
        store.snapshot.withLock { $0.rereadRefusal = nil }
    }

    private mutating func refuse(_ error: any Error, noting refusal: WritableKeyPath<DaemonSnapshot, String?>) async {
        store.snapshot.withLock { $0[keyPath: refusal] = "\(error)" }
        nextTimes[.monitor] = 0
        log("the reload was refused, and the old config keeps running: \(error)")
        manager.notify("READY=1", "STATUS=The last reload was refused")
    }

    private func logErrors() {
        for error in store.now.general[.catalog]?.gaps.compactMap(\.error).distinct ?? [] { log(error.description) }
    }

    /// Two daemons with different configs would each end the other's problems, and take its alerts.
    private static func claim(_ state: String, for loaded: LoadedConfig) throws(InputError) -> FileLock {
        if Files.canWrite(state) { try Files.makeFolder(state.folder) }
        let lock = FileLock(path: (Files.resolved(state) ?? state) + ".daemon.lock")
        if let other = lock.share(
            as: loaded.configPath.map(Files.absolute) ?? loaded.catalog.settings.flags.joined(separator: " "))
        {
            throw InputError(
                file: state, "is in use by a daemon with the config \(other); give this one its own `state`")
        }
        return lock
    }

    /// For the links in alerts, if the config has no `dashboard_url`.
    private static func ownURL(at address: HostPort, settings: DaemonSettings) -> String? {
        guard address.port != 0 else { return nil }
        let place =
            ["0.0.0.0", "::"].contains(address.host.name)
            ? "\(ThisProcess.machineName):\(address.port)" : address.description
        return "\(settings.tls == nil ? "http" : "https")://\(place)/"
    }

    /// Somebody is there to see a start or a reload fail, so these refuse what a running daemon would carry as a gap.
    private static func admit(_ loaded: LoadedConfig, remote: RemoteSets, address: HostPort, options: DaemonOptions)
        throws -> (notifier: Notifier, tokens: Tokens)
    {
        let environment = loaded.options.environment
        let notifier =
            options.isStateless
            ? Notifier() : Notifier(loaded, dashboard: ownURL(at: address, settings: loaded.config.daemon))
        if let error = loaded.supportFileError ?? remote.keyError ?? notifier.errors.first { throw error }
        for feed in loaded.config.feeds { _ = try feed.token?.value(environment: environment) }
        let tokens = try Tokens(loaded.config.daemon, environment: environment)
        let mayBeOpen = options.mayListenWithoutToken || loaded.config.daemon.mayListenWithoutToken
        guard tokens.read != nil || mayBeOpen || IPAddress(address.host.name)?.isLoopback == true else {
            throw Failure.usage(
                "\(address) is not loopback: set `token_file` in the config, or pass --listen-without-token")
        }
        return (notifier, tokens)
    }
}
