import AppPins
import Checks
import Loading
import Model
import Renewals
import Support
import System
import Verdicts

/// Writes a first config.
package enum StartingConfig {
    /// A commented config for these apps and the renewal files on this machine, to be saved in `folder`.
    package static func text(for paths: [String], renewals: [String], in folder: String, options: Options) throws
        -> String
    {
        func quoted(_ text: String) -> String { text.json.compact }
        func path(_ given: String) -> String {
            let real = Files.resolved(given) ?? given
            return quoted(
                Files.resolved(folder.joining(".")).flatMap { real == $0 ? "." : real.removingPrefix($0 + "/") } ?? real
            )
        }
        let builds = try paths.distinct.map {
            (path: $0, contents: try SourceReader($0, flavor: options.flavor).read())
        }
        if let empty = builds.first(where: {
            $0.contents.sources.allSatisfy { !$0.constrainsAnything && $0.blindSpot == nil }
        }) {
            throw InputError(file: empty.path, "declares no pin; give the app's pin file, package or source tree")
        }
        var lines = [
            "# `pinwatch check` probes every host that these apps pin. `pinwatch lint` audits the pins.", "apps:",
        ]
        for same in builds.grouped(by: {
            [$0.contents.id ?? $0.path, $0.contents.sources[0].client == .android ? "android" : ""]
        }) {
            let isTwin =
                builds.count { $0.contents.id == same[0].contents.id } > same.count && same[0].contents.id != nil
            lines += [
                "  - name: \(quoted((same[0].contents.id ?? same[0].path) + (isTwin ? " (\(same[0].contents.sources[0].client.name))" : "")))",
                "    # Add each release that still has users, with its `share` in percent.",
                "    # `devices` are the versions that it runs on. Shares work too: { android-13: 31, android-14: 69 }.",
                "    releases:",
            ]
            for build in same.sorted(by: { isOlder($0.contents.version ?? "", than: $1.contents.version ?? "") }) {
                let version = quoted(build.contents.version ?? ReleaseInfo.soleVersion)
                let entries = build.contents.sources.compactMap(\.draft.nearby).flatMap(\.entries).distinct
                let settings = [
                    options.flavor.map { "flavor: " + quoted($0) },
                    devices(of: build.contents).map { "devices: " + $0 },
                ].compactMap(\.self)
                guard !entries.isEmpty else {
                    lines.append(
                        "      - { version: \(version), pins: \(path(build.path))\(settings.map { ", " + $0 }.joined()) }"
                    )
                    continue
                }
                lines += ["      - version: \(version)"] + settings.map { "        " + $0 }
                lines += [
                    "        pins:", "          - \(path(build.path))",
                    "          # These files pin in ways that cannot be read. Check each entry against the app, and uncomment it.",
                ]
                lines += entries.map { "          # - " + $0 }
            }
        }
        let releases = builds.map {
            Release(info: ReleaseInfo(app: $0.path, version: ""), sources: $0.contents.sources, roots: .system)
        }
        let catalog = ReleaseCatalog(releases: releases, settings: ReleaseCatalog.Settings(roots: .system))
        let finder = LineageFinder(environment: options.environment, paths: renewals)
        let found = renewals.isEmpty ? finder.usual() : finder.lineages(at: renewals)
        if !renewals.isEmpty, let error = found.errors.first { throw error }
        let lineages = found.lineages
        let named = lineages.flatMap(\.hostNames).compactMap(Host.init(canonical:)).filter(catalog.pins)
        let hosts = (catalog.exactHosts + named).distinct
        lines += [
            "", "# Give each host an `owner` and a `why`. Set `watch: false` on one that has no server.",
            "# `pinwatch guard` shows how the renewals on this machine would be guarded.",
            hosts.isEmpty ? "endpoints: []" : "endpoints:",
        ]
        lines += found.errors.map { "  # Not searched for renewal files: \(quoted($0.place.file))" }
        for host in hosts {
            lines.append("  - host: \(quoted(host.name))")
            let origins = lineages.filter { $0.covers(host) }.map { path($0.origin) }.distinct
            guard !origins.isEmpty else { continue }
            lines.append("    renewal: " + (origins.count == 1 ? origins[0] : "[\(origins.joined(separator: ", "))]"))
        }
        let unwatched = releases.flatMap(\.sources).flatMap {
            UnwatchedPatternRule.policies(of: $0, notMatching: hosts)
        }
        lines += unwatched.map(\.pattern.written).distinct.map {
            "# Add the hosts that the app uses under \(quoted($0))."
        }
        lines += [
            "", "# To send alerts:", "# alerts:",
            "#   - { type: slack, url_env: SLACK_URL }",
        ]
        return lines.joined(separator: "\n") + "\n"
    }

    /// The range that a phone app supports, or is taken to. Nil for any other client.
    private static func devices(of contents: AppContents) -> String? {
        let platforms = (contents.builds.map(\.platform) + contents.sources.compactMap(\.client.rules.platform))
            .distinct
        let ranges = platforms.compactMap { platform in
            (contents.builds.first { $0.platform == platform }?.oldest ?? platform.usualOldest).map { $0.name + ".." }
        }
        return ranges.count > 1 ? "[\(ranges.joined(separator: ", "))]" : ranges.first
    }
}
