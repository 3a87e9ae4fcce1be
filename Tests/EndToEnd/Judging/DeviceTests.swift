import Foundation
import Lab
import Model
import PKI
import Support
import System
import Testing

@testable import Samples

/// Devices in the config, in packages and in the commands. Android 7.0 alone refuses `p384`.
struct DeviceTests {
    let site = try! Site()

    init() throws {
        try site.scratch.write("p384", chain: try site.renewed(key: try LabKey(.ec(curve: "P-384"))))
        let config = AppFiles.android(AppFiles.androidDomain("api.test", [site.root.pin, strayPin()]))
        try site.scratch.write("res/xml/pins.xml", config)
    }

    func gate(_ app: String, _ flags: String = "") throws -> Finished {
        try site.configure(apps: "  - { name: shop, \(app) }")
        return try site.scratch.json("gate --chain p384.pem \(flags)")
    }

    func rows(_ result: Finished) -> [Tree] { result.verdicts[0]["devices"].list }

    @Test func jsonHasOneVerdictForTheReleaseAndARowForEachDevice() throws {
        let result = try gate("pins: res/xml/pins.xml, devices: { android-7: 4, api-33: 96 }")
        #expect(result.code == 2 && result.outcomes == ["refused"])
        #expect(rows(result).texts("device") == ["android-7", "android-13"])
        #expect(rows(result).texts("outcome") == ["refused", "connects"])
        #expect(rows(result).map { $0["share"] } == [4, 96] && rows(result)[0]["reason"] == "unsupported-key")
    }

    @Test func theFlagReplacesTheConfigsDevices() throws {
        #expect(
            try gate("pins: res/xml/pins.xml, devices: android-7..", "--device android-9 --device api-33").code == 0)
        #expect(try gate("pins: res/xml/pins.xml, devices: android-9..", "--device android-7").code == 2)
    }

    @Test(arguments: [
        "Date,Package Name,Android OS Version,Daily Device Installs,Active Device Installs\n"
            + "2026-11-30,t,Android 7.0,1,90\n2026-12-01,t,Android 7.0,0,40\n2026-12-01,t,Android 13,9,60",
        "API level;Users\n24;400\n33;600", "OS version,Users\nAll Android versions,10\nAndroid 7.x,4\nAndroid 13,6",
        "Users by system\n\nOS version\tShare\n7.0\t40%\n13\t60%",
    ])
    func aTableGivesTheShares(table: String) throws {
        try site.scratch.write("os.csv", bytes: Array(table.data(using: .utf16)!))
        let result = try gate("pins: res/xml/pins.xml, devices: os.csv")
        #expect(result.code == 2 && rows(result).map { $0["share"] } == [40, 60])
    }

    @Test(arguments: [
        ("android-99x", "is not a device"), ("[]", "names no device"),
        ("{ android-13: 80, api-33: 20 }", "listed twice"),
        ("{ android-13: 80, android-14: 30 }", "over 100"), ("ios-15..", "has no version of Android"),
        ("{ android-13: 0.31, android-14: 0.69 }", "write them as percent"),
    ])
    func aMistakeIsNamedWithItsPlace(devices: String, cause: String) throws {
        let result = try gate("pins: res/xml/pins.xml, devices: \(devices)")
        #expect(result.code == 3)
        #expect((result.out + result.err).contains(cause) && (result.out + result.err).contains("pinwatch.yaml"))
    }

    @Test func aPackageGivesItsRangeAndSavedPinsKeepIt() throws {
        try site.scratch.shell("\(repository)/Tests/EndToEnd/Peers/make-android-packages")
        try site.scratch.pinwatch("inspect app.apk --save saved.json")
        for file in ["app.apk", "app.aab", "saved.json"] {
            #expect(
                rows(try gate("releases: [{ version: 1, pins: \(file) }], devices: android-5..android-7")).texts(
                    "device"
                ).count == 2)
            let result = try site.scratch.json(
                "gate --chain site.pem --app \(file)", environment: ["SSL_CERT_FILE": site.scratch["roots.pem"]])
            #expect(result.code == 1 && result.outcomes == ["connects"])
            #expect(result.findings("device-lockout")[0]["message"].text.contains("Android 7.0 to 17"))
        }
        try site.scratch.shell("rm pinwatch.yaml; \(pinwatchPath) init app.apk")
        #expect(try site.scratch.read("pinwatch.yaml").contains("devices: android-7.."))
    }

    @Test func theDevicesCommandShowsWhereAChainEnds() throws {
        let result = try site.scratch.json("devices --chain p384.pem --ca-file roots.pem")
        let all = result.json["devices"].list
        #expect(result.code == 1 && all.filter { $0["root"] != "Test Root" }.texts("device") == ["android-7"])
        #expect(all.texts("device") == (try site.scratch.json("devices").json["devices"].list.texts("device")))
        #expect(try site.scratch.pinwatch("devices --chain site.pem --ca-file roots.pem").code == 0)
        #expect(try site.scratch.pinwatch("devices --chain site.pem").code == 2)
    }

    @Test func pinMarksWhatHoldsOnAllDevices() throws {
        let server = try LabServer(site.chain)
        let command = "pin api.test --connect \(server.address) --ca-file roots.pem --device android-7.."
        #expect(try site.scratch.json(command).json["pins"].list.map { $0["holdsOnAllDevices"] } == [true, true, true])
        try server.serve(try site.renewed(key: try LabKey(.ec(curve: "P-384"))))
        #expect(try site.scratch.json(command).json["pins"][0]["failsOn"].list.map(\.text) == ["android-7"])
    }

    @Test(arguments: [(true, true, 1), (true, false, 0), (false, true, 0)])
    func aRootInTheTableCountsOnlyIfItSigned(hasKey: Bool, isSigner: Bool, paths: Int) throws {
        let stranger = try LabCertificate(.authority("Test Root"))
        try site.scratch.write("root.pem", (isSigner ? site.root : stranger).pem)
        try site.scratch.shell(
            """
            /usr/bin/python3 -c 'from cryptography import x509
            root = x509.load_pem_x509_certificate(open("root.pem", "rb").read())
            open("subject", "wb").write(root.subject.public_bytes())'
            openssl x509 -in root.pem -pubkey -noout | openssl pkey -pubin -outform der -out key
            """)
        var entry = DeviceRoot(
            name: "Test Root", pin: site.root.pin, fingerprint: strayPin(), stores: .init(rawValue: 1))
        entry.validity = Date() - .day...Date() + .day
        entry.encodings = hasKey ? (try site.scratch.bytes("subject"), try site.scratch.bytes("key")) : nil
        let hash = UInt(try site.scratch.shell("openssl x509 -in root.pem -noout -hash").trimmed, radix: 16)
        let builder = ChainBuilder(anchors: [], system: nil) { [entry] in $0 == hash ? [entry] : [] }
        let chain = try builder.chain(from: site.chain.map(\.der))
        #expect(chain.paths.count { $0.defect == nil } == paths)
        #expect(chain.uncheckedRoots.isEmpty == hasKey)
    }

    @Test func aLargeRowThatNamesNoVersionIsRefused() throws {
        try site.scratch.write("os.csv", "OS version,Users\nAndroid T,30\nAndroid 14,70")
        let result = try gate("pins: res/xml/pins.xml, devices: os.csv")
        #expect(result.code == 3 && result.out.contains("30% of users on"))
    }

    @Test func theReleaseGateLeavesOutDevicesThatRefusedThePreviousBuildToo() throws {
        try site.scratch.shell("cp res/xml/pins.xml old.xml")
        let command = "lint res/xml/pins.xml --previous old.xml --chain p384.pem --ca-file roots.pem --device android-7"
        #expect(try site.scratch.json(command).problems == [])
    }

    @Test func aPublicRootInAFileIsAddedToNoDevice() throws {
        let bundle = try KeyMaterial(try Files.read("/etc/ssl/certs/ca-certificates.crt")).requireCertificates()
        let own = try KeyMaterial(try Files.read(site.scratch["roots.pem"])).requireCertificates()
        let young = try #require(bundle.first { $0.label == "ISRG Root X2" })
        let store = DeviceStore.all[0]
        let added = Roots(fromFiles: Set(bundle + own), label: "").onDevice(with: store).certificates
        #expect(added.contains(own[0]) && !added.contains(young))
        #expect(Roots(fromFiles: [young], label: "").onDevice(with: store).certificates == [])
    }
}
