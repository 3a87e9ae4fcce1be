import FoundationEssentials
import Support

/// What is known of the signed pin set that one release fetches.
package struct RemoteSetStatus: Hashable, Sendable {
    package struct Contents: Hashable, Sendable {
        package let version: Int
        package let notAfter: Date
        package let isKillSwitch: Bool
        package let pinsItsOwnHost: Bool

        package init(version: Int, notAfter: Date, isKillSwitch: Bool, pinsItsOwnHost: Bool) {
            self.version = version
            self.notAfter = notAfter
            self.isKillSwitch = isKillSwitch
            self.pinsItsOwnHost = pinsItsOwnHost
        }
    }

    package enum State: Hashable, Sendable {
        /// `highestVersion` is the highest that was ever seen.
        case fetched(Contents, highestVersion: Int)
        /// The run is offline, and the state file has the set that was last fetched.
        case stored(Contents)
        case notFetched
        case unavailable(cause: String)
        /// What is published is no set that devices take.
        case refused(cause: String)
    }

    package let release: ReleaseInfo
    package let host: Host
    /// Where the config names it.
    package let place: Place
    package let state: State

    package init(release: ReleaseInfo, host: Host, place: Place, state: State) {
        self.release = release
        self.host = host
        self.place = place
        self.state = state
    }
}
