use tapproof_suite::{App, Plan, PlanOptions, init};

use crate::{Project, assert_refused};

/// The app of the starter suite, which must plan to one exact case.
fn started(project: &Project) -> App {
    assert_eq!(init(&project.path("")).unwrap().files.len(), 2);
    let loaded = project.load(&["tests"]).unwrap();
    let plan = Plan::new(&loaded, &PlanOptions::default()).unwrap();
    assert_eq!((plan.order.len(), plan.order[0].has_prose()), (1, false));
    loaded.suite.app
}

#[test]
fn finds_both_apps_of_a_react_native_project() {
    let gradle = "android {\n  // applicationId \"old\"\n  defaultConfig { applicationId = \"dev.notes\" }\n  \
                  signingConfigs { debug { keyAlias 'key' } }\n  \
                  buildTypes { debug { applicationIdSuffix '.dev' } }\n}";
    let project = Project::new(&[
        ("package.json", "{}"),
        ("android/app/build.gradle.kts", gradle),
        ("ios/My Notes.xcodeproj/project.pbxproj", ""),
        ("ios/My Notes.xcworkspace/contents.xcworkspacedata", ""),
    ]);
    let expected = App {
        package: Some("dev.notes.dev".into()),
        build: Some("../android/gradlew -p ../android :app:assembleDebug".into()),
        apk: Some(project.path("android/app/build/outputs/apk/debug/app-debug.apk")),
        scheme: Some("My Notes".into()),
        project_path: Some(project.path("ios/My Notes.xcworkspace")),
        ..App::default()
    };
    assert_eq!(started(&project), expected);
}

#[test]
fn takes_one_gradle_flavour_of_each_dimension() {
    let kotlin = r#"android {
        defaultConfig { applicationId = "dev.notes" }
        flavorDimensions += listOf("tier", "store")
        productFlavors {
            create("play") { dimension = "store" }
            create("paid") { dimension = "tier"; applicationIdSuffix = ".paid" }
            create("free") {
                dimension = "tier"
                isDefault = true
                applicationIdSuffix = ".free"
            }
        }
        buildTypes { getByName("debug") { applicationIdSuffix = ".debug" } }
    }"#;
    let project = Project::new(&[("app/build.gradle.kts", kotlin)]);
    let app = started(&project);
    assert_eq!(app.package.unwrap(), "dev.notes.free.debug");
    assert_eq!(app.build.unwrap(), "../gradlew -p .. :app:assembleFreePlayDebug");
    assert_eq!(
        app.apk.unwrap(),
        project.path("app/build/outputs/apk/freePlay/debug/app-free-play-debug.apk")
    );

    let groovy = "android {\n flavorDimensions 'env'\n productFlavors {\n  staging { applicationId 'dev.staging' }\n  \
                  live { applicationId 'dev.live' }\n }\n}";
    let flutter = Project::new(&[("pubspec.yaml", ""), ("android/app/build.gradle", groovy)]);
    let app = started(&flutter);
    assert_eq!(app.package.unwrap(), "dev.staging");
    assert_eq!(app.build.unwrap(), "cd .. && flutter build apk --debug --flavor staging");
    assert_eq!(app.apk.unwrap(), flutter.path("build/app/outputs/flutter-apk/app-staging-debug.apk"));
}

#[test]
fn finds_a_web_project_and_else_uses_the_sample_app() {
    let vite = Project::new(&[("package.json", r#"{"devDependencies": {"vite": "8"}}"#)]);
    assert_eq!(started(&vite).url.as_deref(), Some("http://localhost:5173"));
    assert_eq!(started(&Project::new(&[])).platforms(), ["sample"]);
}

#[test]
fn an_existing_suite_is_left_alone() {
    let project = Project::new(&[("tests/qa-suite.md", "mine")]);
    assert_refused(init(&project.path("")), "qa-suite.md:0", "already");
    assert_eq!(std::fs::read_to_string(project.path("tests/qa-suite.md")).unwrap(), "mine");
}
