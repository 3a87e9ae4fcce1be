import AppPins
import Checks
import Loading
import Model
import Renewals
import Support
import System
import Verdicts

/// A first config, for some apps and the renewal files on this machine.
package struct StartingConfig {
    private struct Build {
        let path: String
        let contents: AppContents

        var id: String? { contents.id ?? contents.stated.id }
        var version: String? { contents.version ?? contents.stated.version }
        var platforms: [Platform] {
            (contents.builds.map(\.platform) + contents.sources.compactMap(\.client.rules.platform)).distinct
        }
    }

    private let folder: String
    private let flavor: String?
    private let builds: [Build]
    private let lineages: LineageFinder.Found
    package let endpoints: [HostPort]
    /// For each pattern whose hosts are not known, what to do, as a sentence.
    package let unwatched: [String]

    /// It is to be saved in `folder`.
    package init(for paths: [String], renewals: [String], in folder: String, options: Options) throws {
        self.folder = folder
        flavor = options.flavor
        var namedHosts = NamedHosts()
        builds = try paths.distinct.map { path in
            let reader = SourceReader(path, flavor: options.flavor)
            var contents = try reader.read()
            guard contents.sources.contains(where: { $0.constrainsAnything || $0.blindSpot != nil }) else {
                throw InputError(file: path, "declares no pin; give the app's pin file, package or source tree")
            }
            contents.sources = try namedHosts.adding(to: contents.sources, from: [reader])
            return Build(path: path, contents: contents)
        }
        let finder = LineageFinder(environment: options.environment, paths: renewals)
        lineages = renewals.isEmpty ? finder.usual() : finder.lineages(at: renewals)
        if !renewals.isEmpty, let error = lineages.errors.first { throw error }

        let releases = builds.map {
            Release(info: ReleaseInfo(app: $0.path, version: ""), sources: $0.contents.sources, roots: .system)
        }
        let catalog = ReleaseCatalog(releases: releases, settings: ReleaseCatalog.Settings(roots: .system))
        let named = catalog.namedEndpoints
        let renewed = lineages.lineages.flatMap(\.hostNames).compactMap(Host.init(canonical:)).filter { host in
            catalog.pins(host) && !named.contains { $0.host == host }
        }
        let all = (named + renewed.map { HostPort($0) }).distinct
        endpoints = all
        unwatched = builds.flatMap { StartingConfig.unwatched(in: $0, beside: all.map(\.host)) }.distinct
    }

    package var text: String {
        let heading = ["# `pinwatch check` probes every host that these apps pin. `pinwatch lint` audits the pins."]
        let alerts = ["", "# To send alerts:", "# alerts:", "#   - { type: slack, url_env: SLACK_URL }"]
        return (heading + appLines + endpointLines + alerts).asText
    }

    private var appLines: [String] {
        ["apps:"]
            + builds.grouped { [$0.id ?? $0.path] + $0.platforms.map(\.title) }.flatMap { same in
                let name =
                    same[0].id ?? (Files.isFolder(same[0].path) ? Files.resolved(same[0].path)?.fileName : nil)
                    ?? same[0].path
                let isTwin = builds.count { $0.id == same[0].id } > same.count && same[0].id != nil
                let kind = same[0].platforms.isEmpty ? same[0].path : listed(same[0].platforms.map(\.title))
                return [
                    "  - name: \(quoted(isTwin ? "\(name) (\(kind))" : name))",
                    "    # Add each release that still has users, with its `share` in percent.",
                    "    # `devices` are the versions that it runs on. Shares work too: { android-13: 31, android-14: 69 }.",
                    "    releases:",
                ]
                    + same.sorted { isOlder($0.version ?? "", than: $1.version ?? "") }.flatMap { build in
                        let version = build.version ?? ReleaseInfo.soleVersion
                        let isShared = same.count { $0.version == build.version } > 1
                        return lines(of: build, version: isShared ? "\(version) (\(build.path))" : version)
                    }
            }
    }

    private func lines(of build: Build, version: String) -> [String] {
        let entries = build.contents.sources.compactMap(\.draft.nearby).flatMap(\.entries).distinct
        let settings = [flavor.map { "flavor: " + quoted($0) }, devices(of: build).map { "devices: " + $0 }].compactMap(
            \.self)
        let notes = build.platforms.filter { platform in
            !build.contents.builds.contains { $0.platform == platform && $0.oldest != nil }
        }.map {
            "      # Its oldest version of \($0.title) could not be read, so `devices` is a guess."
        }
        guard !entries.isEmpty else {
            let members = ["version: \(quoted(version))", "pins: \(path(build.path))"] + settings
            return notes + ["      - { \(members.joined(separator: ", ")) }"]
        }
        return notes + ["      - version: \(quoted(version))"] + settings.map { "        " + $0 } + [
            "        pins:", "          - \(path(build.path))",
            "          # These files pin in ways that cannot be read. Check each entry against the app, and uncomment it.",
        ]
            + build.contents.sources.compactMap(\.draft.nearby).flatMap { nearby in
                [nearby.note.map { "          # " + $0 }].compactMap(\.self)
                    + nearby.entries.map { "          # - " + $0 }
            }.distinct
    }

    private var endpointLines: [String] {
        var lines = [
            "", "# Give each host an `owner` and a `why`. Set `watch: false` on one that the app does not call.",
            "# `pinwatch guard` shows how the renewals on this machine would be guarded.",
            endpoints.isEmpty ? "endpoints: []" : "endpoints:",
        ]
        lines += lineages.errors.map { "  # Not searched for renewal files: \(quoted($0.place.file))" }
        for endpoint in endpoints {
            lines.append("  - host: \(quoted(endpoint.label))")
            let origins = lineages.lineages.filter { $0.covers(endpoint.host) }.map { path($0.origin) }.distinct
            guard !origins.isEmpty else { continue }
            lines.append("    renewal: " + (origins.count == 1 ? origins[0] : "[\(origins.joined(separator: ", "))]"))
        }
        return lines + unwatched.map { "# " + $0 }
    }

    private static func unwatched(in build: Build, beside hosts: [Host]) -> [String] {
        let sources = build.contents.sources
        let patterns = sources.flatMap { UnwatchedPatternRule.policies(of: $0, notMatching: hosts) }.map(
            \.policy.pattern)
        let mayPinAny = sources.contains { source in
            source.blindSpot != nil || source.baseAnchors?.restricts == true
                || source.policies.contains { $0.constrains && $0.pattern.reach == .everyHost }
        }
        return patterns.filter { $0.reach != .everyHost }.map {
            "Add the hosts that the app uses under \($0.written.json.compact). Its files name none."
        }
            + (mayPinAny
                ? [
                    "Add the hosts that \((build.id ?? Files.resolved(build.path) ?? build.path).json.compact) calls. Its files do not name every host that it pins."
                ]
                : [])
    }

    /// The range that a phone app supports, or is taken to. Nil for any other client.
    private func devices(of build: Build) -> String? {
        let ranges = build.platforms.compactMap { platform in
            (build.contents.builds.first { $0.platform == platform }?.oldest ?? platform.usualOldest).map {
                $0.name + ".."
            }
        }
        return ranges.count > 1 ? "[\(ranges.joined(separator: ", "))]" : ranges.first
    }

    private func quoted(_ text: String) -> String { text.json.compact }

    /// From the config's folder, if it lies there.
    private func path(_ given: String) -> String {
        let real = Files.resolved(given) ?? given
        return quoted(
            Files.resolved(folder.joining(".")).flatMap { real == $0 ? "." : real.removingPrefix($0 + "/") } ?? real)
    }
}
