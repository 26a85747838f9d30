package config

func (t *Twilio) settings() []setting {
	return []setting{{
		name: "TWILIO_ACCOUNT_SID", read: into(&t.AccountSID, alphanumeric("AC")),
		meaning: "The account, starting with `AC`. Required.",
		harm:    "Another account cannot look up the notices that this one left in doubt.",
	}, {
		name: "TWILIO_AUTH_TOKEN", secret: true, read: into(&t.AuthToken, alphanumeric("")),
		meaning: "Sends, unless an API key is set, and verifies callbacks. Required, unless there is an API key and no `SENDONCE_PUBLIC_URL`.",
		harm:    "With a wrong one, notices wait as `pending` and callbacks are refused.",
	}, {
		name: "TWILIO_API_KEY", read: into(&t.APIKey, alphanumeric("SK")),
		meaning: "An API key to send with, starting with `SK`. It needs `TWILIO_API_SECRET`.",
		harm:    "A key that may not read messages cannot look up receipts.",
	}, {
		name: "TWILIO_API_SECRET", secret: true, read: into(&t.APISecret, alphanumeric("")),
		meaning: "The API key's secret.",
		harm:    "With a wrong one, notices wait as `pending`.",
	}, {
		name: "TWILIO_FROM", read: into(&t.From, sender),
		meaning: "The sender: a phone number with its `+`, a short code, or a name of up to 11 characters. Required, unless there is a messaging service.",
		harm:    "A long code sends about one segment a second, and Twilio queues the rest: set `SENDONCE_RATE` to match.",
	}, {
		name: "TWILIO_MESSAGING_SERVICE_SID", read: into(&t.MessagingServiceSID, alphanumeric("MG")),
		meaning: "A messaging service that picks the sender, starting with `MG`.",
		harm:    "With a wrong one, notices wait as `pending`.",
	}, {
		name: "TWILIO_BASE_URL", fallback: "https://api.twilio.com", read: into(&t.BaseURL, baseURL),
		meaning: "A regional host, or a simulator.",
		harm:    "The credentials are sent there.",
	}}
}

func (b *Bird) settings() []setting {
	return []setting{{
		name: "BIRD_API_KEY", secret: true, read: into(&b.APIKey, birdKey),
		meaning: "The key, which reads `bk_<region>_<token>`. Required with Bird.",
		harm:    "A new key counts as a new account. Change it when no notice is in doubt.",
	}, {
		name: "BIRD_FROM", read: into(&b.From, sender),
		meaning: "The sender: a phone number with its `+`, a short code, or a name of up to 11 characters. Required with Bird.",
		harm:    "Bird refuses a repeat that differs from the first post. Change it when no notice is in doubt.",
	}, {
		name: "BIRD_BASE_URL", read: into(&b.BaseURL, baseURL),
		meaning: "A simulator or a proxy. When unset, it is Bird's host for the key's region.",
		harm:    "The key is sent there.",
	}}
}
