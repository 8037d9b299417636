//! Angular.

use super::rows::{
    JsBehaviour::{Builds, Decorates, LoadsQuietly},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["@angular/core", "@angular/common", "@angular/forms", "@angular/router"],
    rows: &[
        (LoadsQuietly, "default"),
        (Decorates, "Component Directive Inject Injectable Input NgModule Optional Output Pipe ViewChild"),
        (Builds, "EventEmitter InjectionToken"),
    ],
}];
