//! Django. The methods of a query are shared with SQLAlchemy, which has no name that means something else.

use super::fact::{Fact, Fact::*, KnowledgeRows, NameForm, OutsideNaming, Schema, Service, Store};

/// Methods of a query whose keywords are fields, and that nothing but a query is likely to have.
pub(crate) const QUERY_KEYWORDS: &str = "aget_or_create aupdate_or_create exclude filter filter_by get_or_create \
    update_or_create";
/// The same, with names that other objects use too.
pub(crate) const COMMON_QUERY_KEYWORDS: &str = "acreate aget aupdate create get update";
/// Methods whose positional strings are fields.
pub(crate) const QUERY_STRINGS: &str = "abulk_update aearliest alatest bulk_update dates datetimes defer distinct \
    earliest get_field latest only order_by prefetch_related select_related values values_list";
/// Keywords whose strings are fields, wherever they are given.
pub(crate) const FIELD_KEYWORDS: &str = "field_name fields include order_by ordering partition_by source then \
    unique_fields unique_for_date unique_for_month unique_for_year update_fields";
/// Keywords of a field whose strings are fields of the model that it relates to.
pub(crate) const RELATED_KEYWORDS: &str = "back_populates limit_choices_to slug_field to_field to_field_name";

/// Methods of a query that give a query of the same model, or its rows.
pub(crate) const KEEPS_QUERY: &str = "alias all annotate bulk_create defer difference distinct exclude extra filter \
    filter_by get_page get_queryset group_by intersection items iterator join limit none object_list offset only \
    options order_by outerjoin page paginate prefetch_related reverse scalars select_for_update select_related union \
    unique using where";
/// Those that give one row.
pub(crate) const ENDS_QUERY: &str = "acreate afirst aget alast create create_superuser create_user earliest first \
    first_or_404 get get_or_404 last latest one one_or_404 one_or_none scalar scalar_one scalar_one_or_none";
/// Functions that give the rows which they are given, or one of them.
pub(crate) const GIVES_ROWS: &str = "Paginator filter_queryset get_list_or_404 list reversed set sorted tuple";
pub(crate) const GIVES_ROW: &str = "aget_object_or_404 get_object_or_404";
pub(crate) const MANAGERS: &str = "_base_manager _default_manager objects query";

/// Settings of a class that list the fields of its model: of the model itself, an admin, a form or a view.
pub(crate) const FIELD_OPTIONS: &str = "EMAIL_FIELD REQUIRED_FIELDS USERNAME_FIELD actions add_fieldsets \
    autocomplete_fields date_field date_hierarchy django_get_or_create error_messages exclude extra_kwargs \
    field_classes field_order fields fieldsets filter_fields filter_horizontal filter_vertical filterset_fields \
    fk_name get_latest_by help_texts index_together initial labels list_display list_display_links list_editable \
    list_filter list_select_related localized_fields lookup_field order_with_respect_to ordering ordering_fields \
    prepopulated_fields radio_fields raw_id_fields read_only_fields readonly_fields search_fields slug_field \
    sortable_by unique_together widgets";
/// Those of a view whose fields are parameters of a URL's query.
pub(crate) const QUERY_PARAMETER_OPTIONS: &str = "filter_fields filterset_fields ordering_fields";
/// Attributes of a form or a serializer that are keyed by its fields, and methods that take one.
pub(crate) const FORM_MAPPINGS: &str = "base_fields changed_data cleaned_data errors fields initial validated_data";
pub(crate) const FORM_METHODS: &str = "add_error add_prefix has_error order_fields";

/// The fields of the models that Django ships, which a query of an unknown model may mean.
pub(crate) const SHIPPED_FIELDS: &str = "app_label codename content content_type created date_joined domain email \
    first_name groups id is_active is_staff is_superuser key last_login last_name model name password permissions url \
    user username";
/// The modules of an app that are loaded by their names, and the folders whose modules are.
pub(crate) const APP_MODULES: &str = "admin apps models tasks";
pub(crate) const APP_FOLDERS: &str = "commands migrations templatetags";
pub(crate) const PERMISSIONS: [&str; 4] = ["add", "change", "delete", "view"];

const IN_TEMPLATES: &[Fact] =
    &[Publishes(OutsideNaming::by_keyword("name in templates", NameForm::Same, "name")), Registers];

pub(super) const ROWS: KnowledgeRows = &[
    ("django.*", "Model", &[Stores(Store::Django), Registers, Calls("get_absolute_url natural_key")]),
    ("django.*", "BaseManager Manager QuerySet", &[Serves(Service::Queries), Calls("get_by_natural_key")]),
    ("django.*", "ForeignKey OneToOneField", &[Constant, MakesObject, NamesClass, RelatesToOne]),
    ("django.*", "GenericForeignKey", &[Constant, MakesObject, RelatesToOne]),
    ("django.*", "GenericRelation ManyToManyField", &[Constant, MakesObject, NamesClass, RelatesToMany]),
    (
        "django.*",
        "BigAutoField BigIntegerField BooleanField CharField DateField DateTimeField",
        &[Constant, MakesObject],
    ),
    (
        "django.*",
        "DecimalField EmailField FileField FloatField ImageField IntegerField JSONField",
        &[Constant, MakesObject],
    ),
    (
        "django.*",
        "PositiveIntegerField PositiveSmallIntegerField SlugField SmallIntegerField",
        &[Constant, MakesObject],
    ),
    ("django.*", "TextField TimeField URLField UUIDField", &[Constant, MakesObject]),
    ("django.*", "get_model", &[NamesClass]),
    ("django.*", "get_user_model", &[Constant]),
    ("django.*", "BaseModelAdmin", &[Serves(Service::Admin)]),
    ("django.contrib.admin", "site", &[KeepsRegistrations]),
    ("django.*", "register receiver", &[Registers]),
    ("django.*", "BaseForm", &[Serialises(Schema::DjangoForm), Dispatches("clean_")]),
    ("django.*", "View", &[Serves(Service::View), Calls("delete get head patch post put")]),
    ("django.*", "DetailView", &[Serves(Service::Page("_detail"))]),
    ("django.*", "ListView", &[Serves(Service::Page("_list"))]),
    ("django.*", "CreateView UpdateView", &[Serves(Service::Page("_form"))]),
    ("django.*", "DeleteView", &[Serves(Service::Page("_confirm_delete"))]),
    ("django.*", "path re_path", &[Routes]),
    ("django.*", "redirect resolve_url reverse", &[Reverses]),
    ("django.*", "reverse_lazy", &[Constant, MakesObject, Reverses]),
    ("django.*", "JsonResponse", &[Sends]),
    (
        "django.Library",
        "filter tag",
        &[Publishes(OutsideNaming::by_first("name in templates", NameForm::Same)), Registers],
    ),
    ("django.Library", "inclusion_tag simple_tag", IN_TEMPLATES),
    ("django.contrib.admin", "action display", &[Marker]),
    ("django.*", "cached_property classproperty", &[Property]),
    ("django.*", "gettext ngettext pgettext", &[ShowsText]),
    ("django.*", "gettext_lazy ngettext_lazy pgettext_lazy", &[Constant, MakesObject, ShowsText]),
    ("django.*", "atomic csrf_exempt login_required never_cache permission_required", &[Wrapper, Defers]),
    (
        "django.*",
        "require_GET require_POST require_http_methods staff_member_required user_passes_test",
        &[Wrapper, Defers],
    ),
    ("django.*", "isolate_apps modify_settings override_settings", &[Wrapper, Defers, KeepsClass, CalledByOthers]),
    ("django.*", "deconstructible ignore_warnings skipIfDBFeature skipUnlessDBFeature tag", &[KeepsClass]),
];
