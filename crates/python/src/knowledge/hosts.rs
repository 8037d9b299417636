//! What servers, frameworks and tools look for by name in the modules that they load.

/// Top-level names that are looked up in whichever module has them.
pub(crate) const FOUND_BY_NAME: &str = "urlpatterns app_name default_app_config load_tests websocket_urlpatterns \
    handler400 handler403 handler404 handler500";

/// Those that are looked up in a module that nothing imports.
pub(crate) const LOADED_NAMES: &str = "main app application handler handle lambda_handler create_app make_app setup \
    register load upgrade downgrade plugin";

/// The attributes of a request or a context that hold the arguments of the function which serves it, by their names.
pub(crate) const ARGUMENT_MAPPINGS: &str = "default_map match_info params path_params view_args";

/// Modules and folders that a tool reads name by name.
pub(crate) const READ_BY_NAME: &str = "settings urls wsgi asgi conf conftest noxfile fabfile dodo conanfile \
    locustfile hatch_build sitecustomize usercustomize alembic templatetags";
