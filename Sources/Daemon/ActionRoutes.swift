import Checks
import Config
import Documents
import FoundationEssentials
import Loading
import Model
import Monitor
import Planning
import State
import Support
import System
import Verdicts

/// What the dashboard can do, by its path. Each takes a JSON object.
enum DashboardAction: String {
    case acknowledge = "/api/ack"
    case silence = "/api/silence"
    case probe = "/api/probe"
}

extension Routes {
    func act(_ action: DashboardAction, on request: Request) -> Response {
        do throws(Response) {
            try authorise(request)
            let form = try ActionForm(request.body)
            let person = "\(try form.text("name")), on the dashboard"
            let message =
                switch action {
                case .acknowledge: try acknowledge(form, by: person)
                case .silence: try silence(form, by: person)
                case .probe: try probeNow(form, by: person)
                }
            return Response(type: "application/json", body: JSON(["message": message]).compact)
        } catch {
            return error
        }
    }

    /// No other site can make a browser send a bearer token. What a browser says of a request's origin is checked too.
    private func authorise(_ request: Request) throws(Response) {
        guard request.method == "POST" else { throw .error(405, "only POST is served", headers: ["Allow": "POST"]) }
        let tokens = store.snapshot.withLock { $0.tokens }
        guard tokens.write != nil, !store.isStateless else {
            throw .error(403, "actions are off; set `write_token_file` in the config")
        }
        guard request.header("Authorization") != nil else {
            throw .error(401, "give the write token", headers: ["WWW-Authenticate": "Bearer"])
        }
        guard tokens.letsWrite(request) else { throw .error(403, "that is not the write token") }
        let isOwnPage =
            request.header("Sec-Fetch-Site").map { $0 == "same-origin" } ?? request.header("Origin").map(
                isOwnOrigin(of: request)) ?? true
        guard isOwnPage else { throw .error(403, "the request comes from another site") }
    }

    private func isOwnOrigin(of request: Request) -> (String) -> Bool {
        let known = store.snapshot.withLock { $0.loaded.config.daemon.dashboardURL }
        return { origin in
            ["http", "https"].contains { origin == "\($0)://\(request.header("Host") ?? "")" }
                || known?.hasPrefix(origin + "/") == true
        }
    }

    private func acknowledge(_ form: ActionForm, by person: String) throws(Response) -> String {
        let (ids, reason) = (try form.ids(), try form.text("reason"))
        let messages: [String]
        do { messages = try store.state.acknowledge(ids, reason: reason, by: person, at: Date()) } catch {
            throw .error(409, error.description)
        }
        // The next look at their hosts shows them gone, and tells the channels.
        store.snapshot.withLock { snapshot in
            let matching = snapshot.statuses.indices.filter {
                snapshot.statuses[$0].result.findings.contains { $0.severity > .info && ids.contains($0.id) }
            }
            snapshot.wantedProbes.formUnion(matching)
        }
        return "Accepted: " + messages.joined(separator: " ")
    }

    private func silence(_ form: ActionForm, by person: String) throws(Response) -> String {
        let (host, reason, until) = (try watchedHost(in: form).host, try form.text("reason"), try form.text("until"))
        let now = Date()
        guard let end = Date(iso: until) ?? Double(span: until).map({ now + $0 }) else {
            throw .error(400, "`until` must be a date, an instant or a span such as 2h")
        }
        try record { state throws(InputError) in
            try state.silence(host.host, port: host.port, until: end, reason: reason, by: person, at: now)
        }
        return host.silenceSentence(until: end, at: now)
    }

    private func probeNow(_ form: ActionForm, by person: String) throws(Response) -> String {
        let (host, positions) = try watchedHost(in: form)
        var entry = HistoryEntry(
            time: Date(), kind: .action, code: "probe", host: host.host.name, port: host.port,
            message: "A probe was asked for by \(person).")
        entry.person = person
        entry.reason = form.has("reason") ? try form.text("reason") : nil
        store.snapshot.withLock { $0.wantedProbes.formUnion(positions) }
        try record { state throws(InputError) in try state.record([entry]) }
        return "\(host.label) is being probed."
    }

    private func watchedHost(in form: ActionForm) throws(Response) -> (host: TypedHost, positions: [Int]) {
        guard let host = try? TypedHost(try form.text("host")) else { throw .error(400, "`host` must be a host name") }
        let positions = store.snapshot.withLock { snapshot in
            snapshot.positions[host.host, default: []].filter {
                [nil, snapshot.statuses[$0].judged.name.port].contains(host.port)
            }
        }
        guard !positions.isEmpty else { throw .error(404, "that host is not watched") }
        return (host, positions)
    }

    private func record(_ body: (StateFile) throws(InputError) -> Void) throws(Response) {
        do { try store.state.change(body) } catch { throw .error(503, error.description) }
    }
}

private struct ActionForm {
    private let members: Node

    init(_ body: [UInt8]) throws(Response) {
        guard let members = try? JSONDocument.root(of: InputFile(name: "", bytes: body)), members.entries != nil else {
            throw .error(400, "the body must be a JSON object")
        }
        self.members = members
    }

    func has(_ key: String) -> Bool { members[key].map { $0.text?.trimmed != "" } ?? false }

    func text(_ key: String) throws(Response) -> String {
        guard let text = members[key]?.text?.trimmed, (1...Limits.reasonCharacters).contains(text.count),
            !text.utf8.contains(0),
            text.contains(where: { $0.isLetter || $0.isNumber || $0.isSymbol || $0.isPunctuation })
        else {
            throw .error(400, "give `\(key)`, as text of at most \(Limits.reasonCharacters) characters")
        }
        return text
    }

    func ids() throws(Response) -> [String] {
        let listed = members["ids"]?.list?.compactMap(\.text) ?? []
        return listed.isEmpty ? [try text("id")] : listed
    }
}
