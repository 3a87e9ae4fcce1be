import Lab
import Model
import Support
import Testing

@testable import Samples

struct PinCommandTests {
    let site = try! Site()

    @Test(arguments: [
        "RSA -pkeyopt rsa_keygen_bits:1024", "RSA -pkeyopt rsa_keygen_bits:2056", "EC -pkeyopt ec_paramgen_curve:P-256",
        "EC -pkeyopt ec_paramgen_curve:P-384", "EC -pkeyopt ec_paramgen_curve:P-521", "ED25519",
    ])
    func everyFormOfAKeyGivesOpenSSLsPin(algorithm: String) throws {
        let expected = try site.scratch.shell(
            """
            mkdir forms; cd forms
            openssl genpkey -algorithm \(algorithm) -out key 2>/dev/null
            openssl req -new -key key -subj /CN=a -out request
            openssl req -x509 -key key -subj /CN=a -out certificate
            openssl pkey -in key -pubout -out public
            openssl pkey -in key -aes256 -passout pass:pw -out sealed
            openssl pkcs8 -topk8 -in key -passout pass:pw -outform DER -out sealed.der
            openssl pkey -in key -outform DER -out key.der
            openssl pkey -in key -pubout -outform DER -out public.der
            openssl req -in request -outform DER -out request.der
            openssl x509 -in certificate -outform DER -out certificate.der
            openssl x509 -in certificate -text -out described
            openssl crl2pkcs7 -nocrl -certfile certificate -out bundle
            openssl pkcs7 -in bundle -outform DER -out bundle.der
            openssl pkcs12 -export -in certificate -inkey key -passout pass: -out open.p12
            openssl pkcs12 -export -legacy -in certificate -inkey key -passout pass:pw -out legacy.p12
            if [[ '\(algorithm)' != ED* ]]; then
              openssl pkey -in key -traditional -out old
              openssl pkey -in key -traditional -aes128 -passout pass:pw -out old.sealed
            fi
            sed 's/^/  /; s/$/\\r/' certificate | iconv -t UTF-16 >windows
            openssl dgst -sha256 -binary public.der | base64
            """)
        for name in try site.scratch.shell("ls forms").split(separator: "\n") {
            let result = try site.scratch.pinwatch("pin forms/\(name)", environment: ["PINWATCH_PASSWORD": "pw"])
            #expect(result.out == expected, "\(name): \(result.err)")
        }
        for name in ["sealed", "legacy.p12"] {
            #expect(
                try site.scratch.pinwatch("pin forms/\(name)").err.contains("give its password in PINWATCH_PASSWORD"))
        }
    }

    @Test func aChainIsLeafFirstWhateverItsOrder() throws {
        let result = try site.scratch.pinwatch("pin -", input: [site.issuer, site.leaf].pem + site.leaf.key.pem)
        #expect(result.out == "\(site.leaf.pin)\n\(site.issuer.pin)\n")
    }

    @Test func aLiveHostShowsItsRootAndMarksWhatIsOffThePath() throws {
        let stray = try LabCertificate(.authority("Stray \u{1B}[31m"))
        let server = try LabServer(site.chain + [stray])
        let command = "pin api.test --connect \(server.address) --ca-file roots.pem"
        let lines = try site.scratch.pinwatch(command).out.lines
        #expect(
            lines[1...4].map { String($0.prefix(44)) } == [site.leaf, site.issuer, site.root, stray].map(\.pin.base64))
        #expect(lines[3].contains("not served") && lines[4].contains("off the path") && !lines[4].contains("\u{1B}"))
        #expect(try !site.scratch.pinwatch(command + " --as android").out.contains(stray.pin.base64))
        #expect(try site.scratch.pinwatch("pin api.test --connect \(server.address)").code == 1)
    }

    @Test func snippetsReadBackAsTheSamePins() throws {
        try site.scratch.write("backup.key", site.backup.pem)
        for form in ["android", "ios", "trustkit"] {
            let snippet = try site.scratch.pinwatch("pin site.pem backup.key --as \(form)").out
            let file = form == "android" ? AppFiles.android(snippet) : AppFiles.plist(snippet)
            let result = try site.gate(file, chain: try site.renewed(key: site.backup))
            #expect(
                result.verdicts[0]["matched"].list.contains(.string(site.backup.pin.base64)) && result.code == 0,
                "\(form)")
        }
        #expect(
            try site.scratch.pinwatch("pin site.pem backup.key --as curl").out
                == "sha256//\(site.leaf.pin);sha256//\(site.backup.pin)\n")
        #expect(
            try site.scratch.pinwatch("pin site.pem --as okhttp").out.contains(
                ".add(\"api.test\", \"sha256/\(site.leaf.pin)\")"))
    }
}
