import Config
import Field
import Monitor
import OSSupport
import PinCore

package struct DaemonOptions: Sendable {
    package var listen: HostPort?
    package var mayListenWithoutToken: Bool = false
    /// Probe only when `/probe` is asked, as one of many replicas behind Prometheus.
    package var isStateless: Bool = false

    package init() {}
}

/// The daemon's life: start-up, the loop that drives everything, reloads and a clean stop.
package struct Daemon {
    private static let tick: Double = 0.25

    private let own: DaemonOptions
    private let log: Log
    private let manager: ServiceManager
    private let board: SnapshotStore
    private let dispatcher: AlertDispatcher
    private let server: HTTPServer
    private let reportServer: HTTPServer?
    private let feedPoller: FeedPoller = FeedPoller()
    /// Without its remote pin sets, which are in `remote`.
    private var setup: LoadedConfig
    private var remote: RemotePins
    private var notifier: Notifier
    private var watcher: Watcher
    private var nextTimes: [String: Double] = [:]

    package init(_ setup: LoadedConfig, _ own: DaemonOptions) async throws {
        Signals.catchAll()
        remote = try await setup.fetchRemotePins()
        let whole = setup.adding(remote)
        let environment = setup.options.environment
        guard !setup.fleet.releases.isEmpty else {
            throw Failure.usage("there is nothing to watch: give --config FILE")
        }
        let address = own.listen ?? setup.config.daemon.listen ?? HostPort(listening: "127.0.0.1:7469")
        guard let address else { throw Failure.usage("there is no address to listen on") }
        (self.setup, self.own, log, manager) = (
            setup, own, Log(environment: environment), ServiceManager(environment: environment)
        )
        notifier = try Notifier(own.isStateless ? nil : setup.config, environment: environment)
        let contents = SnapshotStore.DaemonSnapshot(
            setup: whole, observer: try Observer(whole), token: try Daemon.token(for: address, setup, own))
        board = SnapshotStore(
            contents, store: try FailoverStore(path: own.isStateless ? nil : setup.statePath),
            isStateless: own.isStateless)
        dispatcher = AlertDispatcher(store: board.store, log: log)
        watcher = Watcher(
            setup: whole, endpoints: own.isStateless ? [] : whole.endpoints(for: []), observer: contents.observer,
            routes: notifier.routes, board: board, log: log)
        server = try HTTPServer(address, mayBlock: true, handler: Routes(board: board).respond)
        let desk = ReportListener(board: board)
        reportServer = try setup.config.reports.map {
            try HTTPServer($0.listen, mayBlock: false, bodyLimit: FailureReport.mostBytes, handler: desk.respond)
        }
        for feed in setup.config.feeds { _ = try feed.token?.value(environment: environment) }
    }

    package var address: HostPort { server.address }

    /// Runs until SIGTERM or SIGINT.
    package mutating func run() async {
        log("watching \(counted(board.now.standings.count, "endpoint")); the dashboard is at http://\(address)/")
        for error in board.now.errors { log(error.description) }
        if setup.statePath == nil, !notifier.senders.isEmpty {
            log("no `state` is set, so a restart loses unsent alerts and repeats open ones")
        }
        manager.notify("READY=1")
        while !Signals.wantsStop {
            if Signals.takeReload() { await reload(readingConfig: true) }
            await step()
            await rest(seconds: min(Daemon.tick, max(0.01, (manager.watchdogPeriod ?? 1) / 2)))
        }
        manager.notify("STOPPING=1")
        await watcher.retire()
        // A message that is on its way gets a moment to arrive. Any other stays in the outbox.
        for _ in 0..<40 where await !dispatcher.isIdle { await rest(seconds: 0.05) }
        log("stopped")
    }

    private mutating func step() async {
        let interval = setup.config.daemon.interval
        board.contents.withLock { $0.lastTick = steadySeconds() }
        if let period = manager.watchdogPeriod, isDue("watchdog", every: period / 2) { manager.notify("WATCHDOG=1") }
        if isDue("files", every: 0.5), await watcher.noticeFiles() { await reload(readingConfig: false) }
        if let fetched = await feedPoller.takeRemotePins(), fetched.differs(from: remote) {
            await reload(readingConfig: false)
        }
        await feedPoller.start(for: setup, watcher: watcher, board: board, log: log)
        await watcher.startDueProbes()
        if isDue("review", every: min(5, interval)) {
            let includesFleet = isDue("fleet", every: max(30, interval)) && !own.isStateless
            Task { [watcher] in await watcher.review(includingFleet: includesFleet) }
        }
        await dispatcher.dispatch(notifier.senders, refreshEvery: min(60, interval))
        if steadySeconds() >= nextTimes["heartbeat", default: 0], await watcher.isKeepingUp,
            isDue("heartbeat", every: interval)
        {
            Task { [notifier, log] in for problem in await notifier.beat() { log(problem) } }
        }
    }

    private mutating func isDue(_ chore: String, every period: Double) -> Bool {
        guard case let now = steadySeconds(), now >= nextTimes[chore, default: 0] else { return false }
        nextTimes[chore] = now + period
        return true
    }

    /// Whatever goes wrong, the old set-up keeps running. The address and the state file change only at a restart.
    private mutating func reload(readingConfig: Bool) async {
        if readingConfig { manager.notify("RELOADING=1", "MONOTONIC_USEC=\(Int(steadySeconds() * 1e6))") }
        do {
            let new = try await offPool { [setup] in
                Result { try readingConfig ? LoadedConfig(setup.options) : setup.withFilesReread() }
            }.get()
            let channels = try Notifier(own.isStateless ? nil : new.config, environment: new.options.environment)
            let fetched = try await new.fetchRemotePins()
            let whole = new.adding(fetched)
            let (observer, token) = (try Observer(whole), try Daemon.token(for: address, new, own))
            if new.statePath != setup.statePath || new.config.daemon.listen != setup.config.daemon.listen {
                log("a new `state` or `listen` takes a restart")
            }
            await watcher.retire()
            (setup, remote, notifier, nextTimes) = (new, fetched, channels, [:])
            watcher = Watcher(
                setup: whole, endpoints: own.isStateless ? [] : whole.endpoints(for: []), observer: observer,
                routes: channels.routes, board: board, log: log)
            board.contents.withLock { ($0.token, $0.isConfigCurrent) = (token, readingConfig || $0.isConfigCurrent) }
            log(readingConfig ? "reloaded the config" : "read the apps' pins again, since some changed")
            for error in board.now.errors { log(error.description) }
            manager.notify("READY=1", "STATUS=")
        } catch {
            board.contents.withLock { $0.isConfigCurrent = false }
            log("the reload was refused, and the old config keeps running: \(error)")
            manager.notify("READY=1", "STATUS=The last reload was refused")
        }
    }

    private static func token(for address: HostPort, _ setup: LoadedConfig, _ own: DaemonOptions) throws -> String? {
        let token = try setup.config.daemon.token?.value(environment: setup.options.environment)
        guard token != "" else { throw Failure.usage("the dashboard's token is empty") }
        guard
            token != nil || own.mayListenWithoutToken || setup.config.daemon.mayListenWithoutToken
                || IPAddress(address.host.name)?.isLoopback == true
        else {
            throw Failure.usage(
                "\(address) is not loopback: set `token_file` in the config, or pass --listen-without-token")
        }
        return token
    }
}
