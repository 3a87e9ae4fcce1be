import Lab
import Model
import Testing

@testable import Samples

/// An outage on some devices. Android 7.0 refuses a P-384 key, and every Android a P-521 one.
struct DeviceAlertTests: WatchedSite {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver

    init() throws {
        server = try LabServer(try site.renewed(key: try LabKey(.ec(curve: "P-384"))))
        receiver = try Receiver(in: site.scratch)
        try declare("{ android-7: 1, android-14: 99 }")
        try site.scratch.pinwatch("check --notify --state state.db")
    }

    func declare(_ devices: String) throws {
        let pins = inline([site.root.pin, strayPin()], "client: android")
        try configure(apps: "  - { name: shop, devices: \(devices), pins: [\(pins)] }")
    }

    /// What one more run sends.
    func sent(_ flags: String = "") throws -> [Tree] {
        let earlier = receiver.requests("/hook").count
        try site.scratch.pinwatch("check --notify --state state.db " + flags)
        return receiver.requests("/hook").dropFirst(earlier).map { $0["json"]["data"] }
    }

    @Test func itIsToldAgainWhenItSpreads() throws {
        #expect(try sent().isEmpty)
        try server.serve(try site.renewed(key: try LabKey(.ec(curve: "P-521"))))
        #expect(try sent().contains { $0["findings"].list.texts("code").contains("lockout") })
    }

    @Test func aLookAtOtherDevicesDoesNotEndIt() throws {
        #expect(try sent("--device android-14").isEmpty)
        try declare("android-14")
        #expect(try sent().texts("ending") == ["unwatched"])
    }

    @Test func aChainThatTheyTakeEndsIt() throws {
        try server.serve(site.chain)
        #expect(try sent().texts("ending").contains("recovered"))
    }
}
