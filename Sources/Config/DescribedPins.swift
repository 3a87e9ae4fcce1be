import Model
import Support

/// Pins in the config that describe a file or a package's entry whose own pinning cannot be read.
package struct DescribedPins: Sendable {
    /// As it is written, and as seen from the config's folder.
    package let path: String
    package let fromConfig: String
    package let hosts: [HostPattern]
    package let pins: [Pin]
    /// Its entry stands for other files too, which may each hold some of the pins.
    package let isShared: Bool
    package let place: Place
}
