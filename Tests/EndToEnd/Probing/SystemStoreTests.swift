import Lab
import Model
import PKI
import System
import Testing

@testable import Samples

@Test func everyRootInMozillasFolderIsPublicAndAnAddedOneIsNot() throws {
    let scratch = try Scratch()
    let own = try LabCertificate(.authority("Added Root"))
    let roots = try Files.matching("/usr/share/ca-certificates/mozilla/*").flatMap {
        try KeyMaterial(Files.read($0)).certificates
    }
    try scratch.write("store.pem", roots.map(\.pem).joined() + own.pem)
    let builder = ChainBuilder(
        anchors: [], system: try SystemStore(environment: ["SSL_CERT_FILE": scratch["store.pem"]]))
    #expect(roots.count > 50)
    for root in roots { #expect(try builder.chain(from: [root.der]).hasMozillaRoot, "\(root.label)") }
    #expect(try !builder.chain(from: [own.der]).hasMozillaRoot)
}

@Test func everyKnownAuthorityHasACanonicalPin() {
    #expect(
        KnownAuthority.all.allSatisfy {
            Pin(pasted: $0.pin.base64) == $0.pin && KnownAuthority.of($0.pin)?.name == $0.name
        })
}
