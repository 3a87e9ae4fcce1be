import Support
import Testing

struct SecretsTests {
    @Test(arguments: [
        "GANDI_PASS=SECRET lego", "DNS_TOKENS='a SECRET'", "CLOUD_CREDENTIALS=\"x SECRET\"", "CF_Key=SECRET",
        "AWS_ACCESS_KEY_ID=SECRET", "PGPASSWORD=SECRET", "https://deploy:SECRET@host/", "redis://:p@SECRET@host",
        "URL=https://host/?a=1&api_key=SECRET&b=2", "+ curl -H 'Authorization: Bearer SECRET' x", "> X-Api-Key: SECRET",
        "curl -fsS -u deploy:SECRET x", "lego --hmac SECRET run", "--eab-hmac-key=SECRET", "vault --token 'SECRET'",
        "-----BEGIN EC PRIVATE KEY-----\nSECRET\n-----END EC PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----\nSECRET",
        "SECRET\n-----END PRIVATE KEY-----",
    ])
    func whatIsWrittenAsASecretIsMasked(text: String) {
        let masked = Secrets().masked(text.replacing("SECRET", with: "s3cr3t"))
        #expect(!masked.contains("s3cr3t"))
        #expect(masked.contains("***"))
    }

    @Test(arguments: [
        "nginx: [emerg] cannot load certificate key \"/etc/tls/privkey.pem\"", "PRIVATE_KEY_RENEW=\"no\"",
        "reuse_key = True",
        "Le_ForceNewDomainKey='1'", "TOKEN_FILE=/etc/token", "lego --reuse-key renew", "PWD=/root", "https://host/a@b",
    ])
    func allElseStays(text: String) { #expect(Secrets().masked(text) == text) }

    @Test(arguments: [
        ("x1y2z3", "cannot open /run/x1y2z3: gone", "cannot open /run/***: gone"),
        ("https://chat.test/services/T0/B0/abc", "> POST /services/T0/B0/abc HTTP/1.1", "> POST *** HTTP/1.1"),
        ("first-half'second-half", #"+ login 'first-half'\''second-half'"#, #"+ login '***'\''***'"#),
        ("yes", "yes, it failed", "yes, it failed"),
    ])
    func aKnownValueIsMaskedWhereverItStands(value: String, text: String, masked: String) {
        #expect(Secrets().adding([value]).masked(text) == masked)
    }
}
