import Lab
import Model
import PKI
import Support
import Testing

@testable import Samples

struct KeyMaterialTests {
    let site = try! Site()

    func read(_ bytes: some Sequence<UInt8>) throws -> KeyMaterial {
        try KeyMaterial(InputFile(name: "file", bytes: Array(bytes)))
    }

    @Test func aChainReadsTheSameHoweverItWasSaved() throws {
        let pem = site.chain.pem
        let forms: [[UInt8]] = [
            Array(pem.utf8), site.leaf.der + site.issuer.der,
            Array(("\u{FEFF}" + pem.replacing("\n", with: "\r\n")).utf8),
            Array(("subject=api.test\n\n" + pem + "\n\n").utf8),
        ]
        for form in forms { #expect(try read(form).certificates.map(\.pin) == [site.leaf.pin, site.issuer.pin]) }
    }

    @Test func aPrivateKeyGivesItsCertificatesPin() throws {
        let key = try read(site.leaf.key.pem.utf8).keyFile
        #expect(key.key.pin == site.leaf.pin)
        #expect(key.isPrivate)
    }

    @Test func noPartOfACertificateIsTakenForOne() {
        let der = site.leaf.der
        for length in 1..<der.count {
            #expect(throws: InputError.self) { try read(der.prefix(length)).requireCertificates() }
        }
        #expect(throws: InputError.self) { try read(site.chain.pem.dropLast(100).utf8) }
        #expect(throws: InputError.self) { try read(der + site.issuer.der.dropLast()) }
    }

    @Test func aBundleOfRootsThatCannotBeReadIsAnError() {
        let error = #expect(throws: InputError.self) {
            try SystemStore(environment: ["SSL_CERT_FILE": site.scratch["absent"]])
        }
        #expect(error?.place.file == site.scratch["absent"])
    }
}
