import Model
import Support

/// What `pin` prints.
extension [KeyListing] {
    /// For a file, one bare pin a line. For a live host, each pin with what it is.
    package func text(_ style: Style) -> String {
        flatMap { listing -> [String] in
            guard !listing.addresses.isEmpty else { return listing.entries.map(\.key.pin.base64) }
            let rows = listing.entries.map { entry -> [Style.Cell] in
                let isOff = entry.isOnPath == false
                let note = isOff ? "off the path: do not pin it" : entry.isServed == false ? "not served" : ""
                let everywhere =
                    listing.failingDevices.isEmpty ? "holds on all devices" : "holds wherever the chain does"
                let reach = entry.missingOn.map { $0.isEmpty ? everywhere : "fails on \($0.title)" } ?? ""
                return [
                    (entry.key.pin.base64, .plain), (entry.role.rawValue, .dim), (entry.key.kind.description, .dim),
                    (KnownAuthority.of(entry.key.pin)?.description ?? entry.certificate?.label ?? "", .plain),
                    (
                        [note, isOff ? "" : reach].filter { !$0.isEmpty }.joined(separator: "; "),
                        isOff || entry.missingOn?.isEmpty == false ? .yellow : .dim
                    ),
                ]
            }
            return [style("# \(listing.source) at \(listed(listing.addresses))", .dim)] + style.table(rows)
                + [style("# Tried on \(listing.devices.title).", .dim)]
                + (listing.failingDevices.isEmpty
                    ? [] : [style("# The chain itself fails on \(listing.failingDevices.title).", .yellow)])
        }
        .asLines
    }

    package var json: JSON {
        let pins = flatMap { listing in
            listing.entries.map { entry in
                (entry.certificate?.json ?? JSON([:])).adding([
                    "source": listing.source, "addresses": listing.addresses, "pin": entry.key.pin,
                    "key": entry.key.kind.description, "role": entry.role.rawValue, "onPath": entry.isOnPath,
                    "served": entry.isServed,
                    "holdsOnAllDevices": listing.devices.isEmpty
                        ? nil : entry.missingOn?.isEmpty == true && listing.failingDevices.isEmpty,
                    "failsOn": listing.devices.isEmpty
                        ? nil : Set((entry.missingOn ?? []) + listing.failingDevices).sorted().map(\.name),
                    "known": KnownAuthority.of(entry.key.pin)?.description,
                ])
            }
        }
        return JSON(["schema": 1, "pins": pins])
    }
}
