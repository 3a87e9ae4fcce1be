import Model
import Support
import Verdicts

/// The releases pin leaf keys, and none pins a key in `backup_keys`.
enum UnpinnedBackupRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard !endpoint.settings.backupKeys.isEmpty else { return [] }
        let pins = endpoint.pinsInUse
        guard pins.contains(where: { pin in pin.level == .leaf || endpoint.chains.contains { $0.leaf.pin == pin.pin } })
        else { return [] }
        let unpinned = endpoint.settings.backupKeys.filter { !pins.hasPin(for: $0.key) }
        return unpinned.map { file in
            Finding(
                .backupNotPinned, endpoint: endpoint.name, place: Place(file.path), subject: file.key.pin.base64,
                .pins(.backupNotPinned(file)))
        }
    }
}
