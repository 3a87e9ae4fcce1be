/// How the config writes a service.
package struct ServiceForm: Sendable {
    package let type: String
    /// The keys whose values are never printed. The first is required.
    package let secrets: [String]
    package let required: [String]
    package let optional: [String]
    /// The key that holds a command: a list of words, or one string for the shell.
    package let command: String?
    /// The key that lists recipients. Each has a queue of its own, so that one's refusal concerns no other.
    package let recipients: String?
    /// The service keeps incidents, and each new one pages.
    package let keepsIncidents: Bool

    package init(
        type: String, secrets: [String] = [], required: [String] = [], optional: [String] = [], command: String? = nil,
        recipients: String? = nil, keepsIncidents: Bool = false
    ) {
        self.type = type
        self.secrets = secrets
        self.required = required
        self.optional = optional
        self.command = command
        self.recipients = recipients
        self.keepsIncidents = keepsIncidents
    }
}
