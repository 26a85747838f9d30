package api

func replyRoutes() []route { return nil }
