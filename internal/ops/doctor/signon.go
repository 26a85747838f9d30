package doctor

import (
	"context"

	"github.com/sendonce/sendonce/internal/signin"
)

// checkSignOn never fails, because sending does not need the provider.
func (e *exam) checkSignOn(ctx context.Context) Check {
	if e.partial || e.settings.FileError() != nil {
		return skipped("needs the settings")
	}
	settings := e.settings.SignOn
	signOn, err := signin.NewSignOn(settings, e.settings.PublicURL)
	switch {
	case err != nil:
		return warn(err.Error(), "see docs/operate/sign-on.md")
	case signOn == nil && len(settings.Admin)+len(settings.Support) > 0:
		return warn("the file has sign_on, but it is off", "set SENDONCE_OIDC_ISSUER")
	case signOn == nil:
		return skipped("off: SENDONCE_OIDC_ISSUER is unset")
	}
	if err := signOn.Reach(ctx); err != nil {
		return warn(err.Error(), "check that this host reaches SENDONCE_OIDC_ISSUER, and that it is spelt as the provider spells it, to the last slash")
	}
	return ok("the provider answers, and must allow the redirect URL " + signOn.ConsoleURL + signin.CallbackPath + "; the client's secret is not tried")
}
