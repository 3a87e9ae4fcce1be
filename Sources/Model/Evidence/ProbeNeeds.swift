/// What the clients that are judged need a probe to find out.
package struct ProbeNeeds: Sendable {
    /// Some are not phones, and may be sent a certificate that no phone is.
    package let hasOtherClients: Bool
    package let hasPhones: Bool
    /// Those of the devices that are declared or assumed.
    package let hellos: [DeviceHello]
    /// Some release says that it negotiates an Edwards key.
    package let asksForEdwards: Bool

    package init(hasOtherClients: Bool, hasPhones: Bool, hellos: [DeviceHello], asksForEdwards: Bool) {
        self.hasOtherClients = hasOtherClients
        self.hasPhones = hasPhones
        self.hellos = hellos
        self.asksForEdwards = asksForEdwards
    }

    package var asksForTLS12: Bool { hellos.contains { !$0.speaksTLS13 } }
    /// Some device is bound by App Transport Security.
    package var asksForECDHE: Bool { hellos.contains { $0.platform == .ios } }
}
