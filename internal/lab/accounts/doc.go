// Package accounts holds the tests that prove what sendonce assumes of Twilio, Bird and a mail server, on a shop's own
// accounts or else on the simulator. They are behind the build tag integration; see docs/operate/account-tests.md.
package accounts
