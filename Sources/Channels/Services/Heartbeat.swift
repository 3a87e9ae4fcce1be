import Config
import Support
import Transfer

/// A URL that is fetched after each round, whatever the round found, so that it goes quiet if pinwatch dies.
package struct Heartbeat: Service {
    package static let form: ServiceForm = ServiceForm(type: "heartbeat", secrets: ["url"])

    private var request: HTTPRequest

    package init(_ settings: ChannelSettings) throws(Failure) {
        request = HTTPRequest(try settings.url(), caFile: settings.caFile)
        request.timeout = 10
    }

    package func ping() throws(Undelivered) {
        do { try request.deliver(final: []) } catch { try request.deliver(final: []) }
    }
}
