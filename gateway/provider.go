package gateway

// Provider tells package config how a built-in adapter is set up. An adapter that is handed to package service needs none.
type Provider struct {
	// Name chooses it in SENDONCE_GATEWAY and in a route. Title heads its settings in the manual.
	Name, Title string
	Settings    []Setting
	// Lacks has a sentence for each setting that is needed and not given. The public URL may be empty.
	Lacks func(given func(setting string) bool, publicURL string) []string
	// New makes the adapter from the settings' values, by their names.
	New func(values map[string]string, publicURL string) (Gateway, error)
}

// Setting is one environment variable of a provider, and one key of its routes.
type Setting struct {
	// Name starts with the provider's, as in TWILIO_AUTH_TOKEN. A route's key is the rest: auth_token.
	Name    string
	Default string
	Secret  bool
	Role    Role
	// Check may be nil. Its error follows the setting's name, and never repeats the value.
	Check func(value string) error
	// Meaning fits a table's cell. Advice says how to choose, and the harm of a wrong choice.
	Meaning, Advice string
}

// Role is what sendonce itself knows of a setting. Most have none.
type Role uint8

// The roles. A provider gives each to at most one setting.
const (
	RoleAccount Role = iota + 1 // Without it, the environment has no route of this provider.
	RoleFrom                    // It is read as a sender, and is Sender.From.
	RoleService                 // It is Sender.Service.
	RoleBaseURL                 // It is read as a URL, and loses a trailing slash.
)
