import Model
import Support

/// Reports the gaps that are met while files are read and written. Unreadable pins are their release's finding,
/// and what a feed needs is that feed's.
enum InputGapRule {
    static func findings(for gaps: [Gap]) -> [Finding] {
        gaps.grouped(by: \.cause).compactMap { finding(for: $0[0], hosts: $0.compactMap(\.endpoint?.label)) }
    }

    private static func finding(for gap: Gap, hosts: [String]) -> Finding? {
        func finding(
            _ code: FindingCode, at endpoint: HostPort? = nil, place: Place? = nil, subject: String = "",
            isCause: Bool = false
        ) -> Finding {
            Finding(
                code, endpoint: endpoint, place: place, subject: subject, cause: isCause ? subject : nil,
                .gap(gap.cause, hosts: endpoint == nil ? hosts : [])
            ).reporting(gap)
        }
        return switch gap.cause {
        case .unreadable(.renewal, let error): finding(.renewalUnknown, place: error.place, subject: error.description)
        case .unreadable(let input, let error)
        where [.config, .roots, .spareKey, .earlierKeys, .installFolder].contains(input):
            finding(.fileUnreadable, place: error.place, subject: error.description)
        case .lineageSkipped(let error): finding(.filesSkipped, place: error.place, subject: error.description)
        case .unreadable(.stateFile, let error):
            finding(.stateUnusable, place: error.place, subject: error.place.file, isCause: true)
        case .stateLost(let path): finding(.stateUnusable, place: Place(path), subject: path, isCause: true)
        case .nothingInstalled(let folder):
            finding(.notInstalled, at: gap.endpoint, place: Place(folder), subject: folder)
        case .notInstalled(let error): finding(.hookFailed, at: gap.endpoint, place: error.place)
        case .alertNotSent(let error): finding(.alertNotSent, place: error.place, subject: error.cause)
        case .channelFails(let name, _): finding(.alertNotSent, subject: name, isCause: true)
        case .filesSkipped(let paths): finding(.filesSkipped, at: gap.endpoint, subject: paths.joined())
        case .centreUnavailable(let centre, _, _): finding(.centreUnavailable, subject: centre, isCause: true)
        case .notWritten(let error, _): finding(.fileNotWritten, place: error.place, subject: error.place.file)
        case .nothingScheduled: finding(.notProbed)
        default: nil
        }
    }
}
