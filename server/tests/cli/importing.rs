//! Importing and browsing banks, by command and through the API.

use std::time::{Duration, SystemTime};

use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::lab::{Lab, list};

/// Its keys could count from 0 or from 1.
const IN_DOUBT: &str =
    "question,a,b,c,key\nWhich bone?,Ulna,Femur,Tibia,1\nWhich else?,Ulna,Femur,Tibia,2\n";

fn cases(count: u32) -> String {
    let topic = |number| if number % 2 == 0 { "Limbs" } else { "Ear" };
    let rows = (0..count).map(|number| {
        format!(
            "Case {number}: which?,Ulna,Femur,B,{},higher,hard,61.5\n",
            topic(number)
        )
    });
    format!(
        "question,a,b,key,topic,order of thinking,difficulty,human percent\n{}",
        String::from_iter(rows)
    )
}

async fn send(request: RequestBuilder) -> (StatusCode, Value) {
    let response = request.send().await.unwrap();
    (response.status(), response.json().await.unwrap_or_default())
}

#[tokio::test]
async fn an_open_question_names_the_option_that_answers_it() {
    let lab = Lab::new();
    let file = lab.write("own.csv", IN_DOUBT);
    let import = format!("import own --test {file}");
    lab.run(&import)
        .await
        .failed_with("--key-style one-based  A number, 1 for the first option: A, \"Ulna\"");
    lab.run(&format!("{import} --key-style one-based --pool {file}"))
        .await
        .failed_with("--pool-key-style zero-based");
    let preview = lab
        .run(&format!("{import} --key-style zero-based --dry-run"))
        .await
        .ok();
    assert!(preview.contains("Key: B. Femur"), "{preview}");
    let preview = lab
        .run(&format!("{import} --dry-run --json"))
        .await
        .failed_with("are ambiguous");
    assert_eq!(
        serde_json::from_str::<Value>(&preview).unwrap()["bank"],
        Value::Null
    );
    assert_eq!(lab.count("banks").await, 0);
    lab.run(&format!("{import} --key-style one-based"))
        .await
        .ok();
    assert_eq!(
        lab.sql("SELECT gold FROM questions ORDER BY row").await,
        ["A", "B"]
    );
}

#[tokio::test]
async fn one_bad_row_stores_nothing() {
    let lab = Lab::new();
    let file = lab.write("own.csv", &(cases(300) + "Last?,Ulna,Femur,C,,,,\n"));
    lab.run(&format!("import own --test {file}"))
        .await
        .failed_with("own.csv, line 302: the key \"C\"");
    assert_eq!(lab.count("questions").await, 0);
}

#[tokio::test]
async fn a_pool_is_a_split_or_another_banks() {
    let lab = Lab::new();
    let file = lab.write("own.csv", &cases(20));
    let import = async |arguments: &str| {
        lab.run(&format!("import {arguments} --test {file} --json"))
            .await
            .json()
    };
    let split = import("split --pool-split 25 --seed 3 --credit Anatomists").await;
    assert_eq!(
        [&split["version"]["scored"], &split["version"]["pool"]],
        [15, 5]
    );
    let bank = &import("borrowing --pool-bank split").await["preview"]["bank"];
    assert_eq!(
        [&bank["scored"], &bank["pool"], &bank["overlap"]["count"]],
        [20, 5, 5]
    );
    assert_eq!(bank["credit"], "Anatomists");
    assert_eq!(
        import("borrowing --pool-bank split").await["unchanged"],
        true
    );
    assert_eq!(
        import("borrowing --column topic=ignore").await["version"]["number"],
        2
    );
}

#[tokio::test]
async fn an_upload_is_previewed_imported_and_deleted() {
    let lab = Lab::new();
    let server = lab.serve().await;
    let (client, api) = (&server.owner.client, format!("{}/api/v1", server.address));
    let upload = async || {
        send(
            client
                .post(format!("{api}/uploads?name=../own.csv"))
                .body(IN_DOUBT),
        )
        .await
        .1
    };
    let uploaded = upload().await;
    assert_eq!(uploaded["file_name"], "own.csv");
    let mut request = json!({"scored_upload": uploaded["id"]});
    let (status, _) = send(client.put(format!("{api}/banks/own")).json(&request)).await;
    assert_eq!(status, StatusCode::UNPROCESSABLE_ENTITY);

    let (_, preview) = send(client.post(format!("{api}/import-preview")).json(&request)).await;
    request["settings"] = json!({"scored_file": preview["scored_file"]["open_questions"][0]["answers"][1]["settings"]});
    let (_, imported) = send(client.put(format!("{api}/banks/own")).json(&request)).await;
    assert_eq!(imported["preview"]["scored_file"]["key_style"], "one-based");
    assert_eq!(
        send(client.get(format!("{api}/banks/own"))).await.1["scored"],
        2
    );

    let old = upload().await["id"].clone();
    let folder = lab.data().join("uploads").join(old.as_str().unwrap());
    std::fs::File::open(&folder)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(25 * 3600))
        .unwrap();
    for id in [&uploaded["id"], &old, &json!("..")] {
        let (status, _) = send(
            client
                .post(format!("{api}/import-preview"))
                .json(&json!({"scored_upload": id})),
        )
        .await;
        assert_eq!(status, StatusCode::NOT_FOUND);
    }
    upload().await;
    assert!(!folder.exists());
}

#[tokio::test]
async fn a_bank_is_paged_searched_and_filtered() {
    let lab = Lab::new();
    for content in [
        cases(3),
        cases(60) + "Is MÉNIÈRE 5% of it?,Yes,No,A,Ear,,,\n",
    ] {
        lab.run(&format!(
            "import own --test {}",
            lab.write("own.csv", &content)
        ))
        .await
        .ok();
    }
    let server = lab.serve().await;
    let get =
        async |path: &str| send(server.owner.request(Method::GET, &format!("/banks/{path}"))).await;
    for (query, total) in [
        ("", 61),
        ("version=1", 3),
        ("part=pool", 0),
        ("topic=Limbs", 30),
        ("search=FEMUR+9:", 6),
        ("search=9:&topic=Limbs", 0),
        ("search=ménière", 1),
        ("search=%25", 1),
    ] {
        assert_eq!(
            get(&format!("own/questions?{query}")).await.1["questions"]["total"],
            total,
            "{query}"
        );
    }
    let (_, page) = get("own/questions?page=2").await;
    let first = &page["questions"]["items"][0];
    assert_eq!(
        json!([
            first["row"],
            first["thinking_order"],
            first["difficulty"],
            first["human_percent"]
        ]),
        json!([25, "higher", "hard", 61.5])
    );
    assert_eq!(
        page["topics"],
        json!([{"topic": "Ear", "questions": 31}, {"topic": "Limbs", "questions": 30}])
    );
    assert_eq!(list(&page["bank"]["versions"]).len(), 2);
    assert_eq!(get("sample/questions").await.1["questions"]["total"], 30);
    assert_eq!(
        get("mmlu-pro-health/questions").await.0,
        StatusCode::UNPROCESSABLE_ENTITY
    );
    assert_eq!(
        get("own/questions?version=3").await.0,
        StatusCode::NOT_FOUND
    );
}
