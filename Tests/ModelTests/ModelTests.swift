import Fixtures
import FoundationEssentials
import Model
import Support
import Testing

@Test(arguments: [
    ("*.shop.test", "api.shop.test", true), ("*.shop.test", "shop.test", false),
    ("*.shop.test", "a.b.shop.test", false),
    ("*.test", "api.test", false),
])
func aWildcardStandsForOneLabel(name: String, host: String, matches: Bool) {
    #expect(Host(canonical: host)?.matches(certificateName: name) == matches)
}

@Test(arguments: ["sha256/", "sha256//", " ", ""])
func aPastedPinMayHaveAnyClientsPrefix(prefix: String) {
    #expect(Pin(pasted: prefix + pin("a").base64) == pin("a"))
}

@Test func aCertificateIsValidThroughItsLastSecond() {
    let certificate = leaf(key("a"))
    #expect(certificate.isCurrent(at: certificate.notAfter))
    #expect(certificate.hasExpired(at: certificate.notAfter + 1))
}

@Test func aShortRSAKeyAndAGuessableECKeyAreBreakable() throws {
    // The generator of P-256, whose private scalar is 1.
    let generator = try #require(Pin(pasted: "XNJS+wzokyQ2+vjM0QQJgbie5K1rn+niorfnGqyyfNM="))
    #expect(PublicKey(kind: .ec(curve: "P-256"), pin: generator, sha1Pin: generator).isBreakable)
    #expect(key("a", .rsa(bits: 1024)).isBreakable)
    #expect(!key("a", .rsa(bits: 2048)).isBreakable)
    #expect(!key("a").isBreakable)
}

@Test func aReturnToAKnownChainIsNoChange() {
    let records = ["a", "b"].map { ChainRecord(path: [leaf(key($0)), issuer, root]) }
    var memory = ChainMemory()
    #expect([0, 1, 0].map { memory.see([records[$0]]).count } == [0, 1, 0])
}
