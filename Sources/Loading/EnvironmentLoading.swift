import Documents
import Support
import System

/// A file that cannot be read must not hold up a renewal. These return what is amiss with it, and a secret that is then
/// missing is reported by whatever needs it.
extension Options {
    /// Takes the variables of the file `environment` beside the config, in place of those that it had before. Real
    /// variables win.
    package mutating func readEnvironmentBesideConfig() -> [String] {
        for name in namesFromFile { environment[name] = nil }
        namesFromFile = []
        guard let config = ConfigPlace(self), !config.isForeign,
            case let path = config.path.folder.joining("environment"),
            Files.size(path) > 0, mayAct || !Files.isDenied(path)
        else { return [] }
        // Its variables reach every command that is run.
        guard Files.isOnlyOurs(path) || FileAccess(of: path)?.isWritten(onlyByWritersOf: config.path) == true else {
            return ["\(path) is not read, since users who may not write the config may write it"]
        }
        var (variables, complaints) = read(environmentFile: path)
        variables = variables.filter { environment[$0.key] == nil && $0.key != "PINWATCH_CONFIG" }
        namesFromFile = Array(variables.keys)
        environment.merge(variables) { $1 }
        return complaints
    }

    /// Takes the variables of a file that was named, if it exists. They win, as under systemd.
    package mutating func readEnvironment(named path: String) -> [String] {
        guard Files.exists(path) else { return [] }
        let (variables, complaints) = read(environmentFile: path)
        environment.merge(variables) { $1 }
        return complaints
    }

    private mutating func read(environmentFile path: String) -> (variables: [String: String], complaints: [String]) {
        do throws(InputError) {
            let file = try EnvironmentFile(try Files.read(path, mayBeEmpty: true))
            secrets = secrets.adding(file.variables.values)
            return (file.variables, file.ignored.map { "\($0): this line is ignored, as by systemd; write NAME=value" })
        } catch {
            return ([:], [error.description])
        }
    }
}
