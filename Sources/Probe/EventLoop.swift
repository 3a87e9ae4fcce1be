import Model
import Support
import System

/// One thread's share of a batch. Nothing in it blocks.
///
/// New endpoints are admitted while few are young. A slow one soon stops counting, so it delays no other,
/// and a quick one never spends its deadline waiting behind a thousand others for the processor.
final class EventLoop {
    private struct Task {
        let probe: AddressProbe
        let job: Job
        /// Seconds left after the name lookup. The clock runs only once the probe has a socket.
        let allowance: Double
        var deadline: Double = .infinity
    }

    private static let mostYoung: Int = 96
    private static let youth: Double = 0.25
    private static let tick: Double = 0.02
    private static let bufferBytes: Int = 32 << 10
    /// Sockets that all loops of this process may still open. The rest of the limit is left for files.
    private static let spareSockets: Locked<Int> = Locked(max(4, min(4096, ThisProcess.raiseFileLimit() * 3 / 4 - 24)))

    private let prober: Prober
    private let batch: Batch
    private let poller: Poller = Poller()
    private var resolver: Resolver?
    private var jobs: [Int: Job] = [:]
    private var young: Set<Int> = []
    private var waiting: ArraySlice<Task> = []
    private var running: [Int32: Task] = [:]

    init(prober: Prober, batch: Batch) {
        self.prober = prober
        self.batch = batch
    }

    func run() {
        let buffer = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: EventLoop.bufferBytes)
        defer { buffer.deallocate() }
        var nextTick = steadySeconds() + EventLoop.tick
        while true {
            admit()
            guard !jobs.isEmpty || batch.hasWaiting else { break }
            for socket in poller.wait(milliseconds: Int32(EventLoop.tick * 1000)) {
                if var task = running.removeValue(forKey: socket) {
                    let samples = task.probe.sampleCount
                    task.probe.advance(buffer: buffer)
                    if task.probe.sampleCount > samples { task.deadline = steadySeconds() + prober.timeout }
                    file(task)
                } else if resolver?.sockets.contains(socket) == true {
                    resolver?.process(socket)
                }
            }
            if case let now = steadySeconds(), now >= nextTick {
                expire(at: now)
                nextTick = now + EventLoop.tick
            }
        }
        resolver?.close()
    }

    private func admit() {
        startWaiting()
        while waiting.isEmpty, young.count < EventLoop.mostYoung, let (index, next) = batch.take() {
            let endpoint = next.endpoint
            let job = Job(index: index, target: next, started: steadySeconds())
            jobs[index] = job
            young.insert(index)
            let targets = endpoint.connect.isEmpty ? [endpoint.name] : endpoint.connect.distinct
            let proxies = targets.map { target in
                prober.proxy.flatMap { $0.isBypassed(for: target) || $0.isBypassed(for: endpoint.name) ? nil : $0 }
            }
            for position in targets.indices {
                job.lookups[position] = (proxies[position]?.address ?? targets[position]).host
            }
            for position in targets.indices {
                look(up: targets[position], through: proxies[position], position: position, for: job)
            }
            startWaiting()
        }
    }

    private func look(up target: HostPort, through proxy: Proxy?, position: Int, for job: Job) {
        let name = (proxy?.address ?? target).host
        let done: (Resolver.Answer) -> Void = { [self] answer in
            guard job.lookups.removeValue(forKey: position) != nil else { return }
            if proxy == nil { job.aliases += answer.aliases }
            var routes = answer.addresses.map { AddressProbe.Route(addresses: [$0], port: target.port) }
            if let proxy, !routes.isEmpty {
                routes = [
                    AddressProbe.Route(addresses: answer.addresses, port: proxy.address.port, tunnel: (proxy, target))
                ]
            } else if let error = answer.error {
                job.lookupErrors.append(name == job.host ? error : "\(name): \(error)")
            }
            for route in routes where !job.probes.contains(where: { $0.route.label == route.label }) {
                let probe = AddressProbe(
                    job.target, needs: prober.needs, route: route, poller: poller, reader: prober.reader)
                job.probes.append(probe)
                waiting.append(
                    Task(probe: probe, job: job, allowance: prober.timeout - (steadySeconds() - job.started)))
            }
            finishIfDone(job)
        }
        if let address = IPAddress(name.name) { return done(Resolver.Answer(addresses: [address])) }
        if resolver == nil { resolver = Resolver(poller: poller, servers: prober.nameServers, timeout: prober.timeout) }
        resolver?.resolve(name, done: done)
    }

    private func startWaiting() {
        while var task = waiting.first, EventLoop.takeSocket() {
            waiting.removeFirst()
            task.deadline = steadySeconds() + task.allowance
            task.probe.connect()
            file(task)
        }
        if waiting.isEmpty { waiting = [] }
    }

    private static func takeSocket() -> Bool {
        spareSockets.withLock { spare in
            guard spare > 0 else { return false }
            spare -= 1
            return true
        }
    }

    /// A probe changes its socket between handshakes, so it is filed anew after each step.
    private func file(_ task: Task) {
        guard task.probe.isDone else { return running[task.probe.socket] = task }
        EventLoop.spareSockets.withLock { $0 += 1 }
        finishIfDone(task.job)
    }

    private func expire(at now: Double) {
        resolver?.process()
        young = young.filter { jobs[$0].map { now - $0.started < EventLoop.youth } ?? false }
        for (socket, task) in running.filter({ $0.value.deadline <= now }) {
            running[socket] = nil
            task.probe.expire(after: prober.timeout)
            file(task)
        }
        for job in jobs.values.filter({ !$0.lookups.isEmpty && now - $0.started >= prober.timeout }) {
            job.lookupErrors += job.lookups.values.map { name in
                "timed out after \(plainNumber(prober.timeout)) s looking up \(name == job.host ? "the name" : name.name)"
            }
            job.lookups = [:]
            finishIfDone(job)
        }
    }

    private func finishIfDone(_ job: Job) {
        guard job.isDone, jobs.removeValue(forKey: job.index) != nil else { return }
        young.remove(job.index)
        batch.finish(job.index, with: job.result)
    }
}
