/// What the clients that are judged need a probe to find out.
package struct ProbeNeeds: Sendable {
    /// Some are not phones, and may be sent a certificate that no phone is.
    package let hasOtherClients: Bool
    package let hasPhones: Bool
    /// Some device lacks TLS 1.3.
    package let asksForTLS12: Bool
    /// Some device is bound by App Transport Security.
    package let asksForECDHE: Bool
    /// Some release says that it negotiates an Edwards key.
    package let asksForEdwards: Bool

    package init(hasOtherClients: Bool, hasPhones: Bool, asksForTLS12: Bool, asksForECDHE: Bool, asksForEdwards: Bool) {
        self.asksForEdwards = asksForEdwards
        self.hasOtherClients = hasOtherClients
        self.hasPhones = hasPhones
        self.asksForTLS12 = asksForTLS12
        self.asksForECDHE = asksForECDHE
    }
}
