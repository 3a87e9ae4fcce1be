import Foundation
import Lab
import Model
import Support
import Testing

struct KeySwitchTests {
    @Test(arguments: UnguardedHost.Client.allCases, [true, false])
    func aPinnedClientIsNeverRefusedDuringARotation(client: UnguardedHost.Client, isGuarded: Bool) throws {
        let host = try UnguardedHost(client)
        if isGuarded { try host.succeed("guard --apply") }
        let curl =
            "curl -sS --cacert roots.pem --pinnedpubkey '\(host.curlPins)' --connect-to ::127.0.0.1:\(host.port) https://api.test/"
        let poller = try host.scratch.start(["sh", "-c", "until [ -e stop ]; do \(curl); echo $?; sleep 0.05; done"])
        try host.succeed("drill api.test --key backup.key" + host.connect)
        try host.succeed("rotate api.test --to backup.key" + host.connect)
        try host.succeed("rotate switch api.test --key backup.key" + host.connect)
        try host.waitUntilServing(host.pins[1])
        let switched = try host.clientsLeaf()
        #expect(try host.renew().code == 0)
        #expect(try host.clientsLeaf() != switched && host.pin(host.files.chain) == host.pins[1])
        try host.scratch.shell("touch stop")
        let codes = try poller.wait().out.lines.dropLast()
        // A reload may drop a connection that has only just been accepted. 60 and 90 are curl's codes for a refusal.
        #expect(codes.contains("0") && !codes.contains("60") && !codes.contains("90"))

        try host.scratch.write(
            "app.sh", "curl --pinnedpubkey 'sha256//\(host.pins[0]);sha256//\(strayPin())' https://api.test/\n")
        try host.succeed("rollback api.test" + host.connect)
        try host.waitUntilServing(host.pins[0])
    }

    @Test func aKeyOfAnotherTypeIsKeptByCertbot() throws {
        let host = try UnguardedHost()
        let key = try LabKey(.rsa(bits: 3072))
        try host.scratch.write("rsa.key", key.pem)
        try host.scratch.write(
            "app.sh", "curl --pinnedpubkey '\(host.curlPins);sha256//\(key.pin)' https://api.test/\n")
        try host.succeed("rotate switch api.test --key rsa.key" + host.connect)
        #expect(try host.renew().code == 0 && host.pin(host.files.chain) == key.pin.base64)
    }

    @Test func nothingChangesForAnUnpinnedKeyOrWithTheCADown() throws {
        let host = try UnguardedHost()
        try host.scratch.write("stray.key", try LabKey().pem)
        let before = try host.snapshot()
        host.pebble = nil
        #expect(try host.pinwatch("rotate switch api.test --key stray.key" + host.connect).code == 2)
        #expect(try host.pinwatch("rotate switch api.test --key backup.key" + host.connect).code == 3)
        #expect(try host.snapshot() == before)
    }

    @Test func aSwitchThatNoAddressShowsIsUndone() throws {
        let host = try UnguardedHost()
        let before = try host.snapshot()
        let result = try host.pinwatch("rotate switch api.test --key backup.key --connect 127.0.0.1:\(try freePort())")
        #expect(result.code == 3 && result.err.contains("The files are as they were"))
        #expect(try host.snapshot() == before)
        try eventually("the old key is served") { try host.servedPin() == host.pins[0] }
    }
}
